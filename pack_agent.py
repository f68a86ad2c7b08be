#!/usr/bin/env python3
"""Zip an agent folder for the website. The same as `python3 -m challenge pack`."""

import sys

from challenge.cli import run_command

if __name__ == "__main__":
    sys.exit(run_command("pack"))
