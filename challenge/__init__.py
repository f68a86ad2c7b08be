"""Agent Observer: the survey world and the tools around it. See docs/architecture.md."""

import sys

__version__ = "0.1.0"

if sys.version_info < (3, 9):  # noqa: UP036 (older interpreters do start this file)
    sys.stderr.write("Agent Observer needs Python 3.9 or newer; see https://www.python.org/downloads/\n")
    sys.exit(3)
