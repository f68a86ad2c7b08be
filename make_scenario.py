#!/usr/bin/env python3
"""Generate a scenario. The same as `python3 -m challenge make-scenario`."""

import sys

from challenge.cli import run_command

if __name__ == "__main__":
    sys.exit(run_command("make-scenario"))
