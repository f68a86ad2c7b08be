#!/usr/bin/env python3
"""List or download the website's scenarios. The same as `python3 -m challenge fetch`."""

import sys

from challenge.cli import run_command

if __name__ == "__main__":
    sys.exit(run_command("fetch"))
