"""The registered baselines. Each is a bare strategy file, and a template to start from."""
