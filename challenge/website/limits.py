"""The platform's published limits."""

from ..files import MIB

PYTHON_VERSION = (3, 12)
MAX_UPLOAD_BYTES = 20 * MIB
MAX_UNPACKED_BYTES = 50 * MIB
MAX_ZIP_FILES = 2_000
MAX_ADDRESS_SPACE_BYTES = 2048 * MIB
# What the website adds to a bare file. It renames a bare file of any other name to agent.py.
TEMPLATE_MODULES = (
    "minimal_agent",
    "decision_graph",
    "model_factory",
    "protocol",
    "state",
    "scoring_preview",
    "my_strategy",
)
