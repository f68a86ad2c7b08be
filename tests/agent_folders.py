"""Agent folders with a quick strategy, for the tests of the way to the website."""

import contextlib
import io
import os
from types import SimpleNamespace
from unittest import mock

from challenge.cli import main
from tests.support import scratch

GREEDY = "def choose_action(candidates, snapshot, memory):\n    return 0\n"
NARROW_SEARCH = "from fibres import pace\npace.MAX_STEPS_PER_DECISION = 500\n"  # a fibre strategy that is quick


def command(*words, **variables):
    """Run a command in this process, with none of the developer's own SAC_ variables."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("SAC_")}
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, {**kept, **variables}, clear=True))
        stack.enter_context(mock.patch("sys.stdin", io.StringIO()))
        stdout = stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stderr = stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        status = main([str(word) for word in words])
    return SimpleNamespace(returncode=status, stdout=stdout.getvalue(), stderr=stderr.getvalue())


def agent_folder(files=None):
    """What `init` writes, with quick strategies and `files` (text by name) on top."""
    folder = scratch() / "my agent"
    assert command("init", folder).returncode == 0
    for name, text in {"my_strategy.py": GREEDY, "my_fibre_strategy.py": NARROW_SEARCH, **(files or {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
