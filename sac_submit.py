#!/usr/bin/env python3
"""Upload an agent or a decisions.csv. The same as `python3 -m challenge submit`."""

import sys

from challenge.cli import run_command

if __name__ == "__main__":
    sys.exit(run_command("submit"))
