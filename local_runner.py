#!/usr/bin/env python3
"""Play an agent through a scenario. The same as `python3 -m challenge run`."""

import sys

from challenge.cli import run_command

if __name__ == "__main__":
    sys.exit(run_command("run"))
