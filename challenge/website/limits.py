"""The platform's published limits. Those of an agent's files are in `challenge.agents.files`."""

from ..formats.files import MIB

PYTHON_VERSION = (3, 12)
MAX_ZIP_BYTES = 50 * MIB
MAX_MEMORY_BYTES = 2048 * MIB
