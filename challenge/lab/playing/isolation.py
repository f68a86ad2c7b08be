"""Calling a function in a fresh Python with the platform's environment.

Nothing that a strategy does to its process can then reach another run, and any executor will do, threads included.
"""

from __future__ import annotations

import pickle
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable
from weakref import WeakSet

from ...agents.environment import base_environment
from ...formats.errors import KitError
from ...paths import PACKAGE_DIR

_ANSWER_FILE = "answer"
_START = f"import sys; sys.path[0] = sys.argv[1]; from {__name__} import serve; serve()"
_running: WeakSet[subprocess.Popen[bytes]] = WeakSet()


class ProcessDied(KitError):
    pass


def call_isolated(function: Callable[..., object], *arguments: object) -> None:
    """Raises the call's KitError or KeyboardInterrupt, and ProcessDied if it ends in any other way but returning."""
    with tempfile.TemporaryDirectory(prefix="agent-observer-") as scratch:
        environment = base_environment(Path(scratch), inherit=False)
        del environment["PYTHONDONTWRITEBYTECODE"]  # compiling the kit anew would double a short run's time
        with subprocess.Popen(
            [sys.executable, "-c", _START, str(PACKAGE_DIR.parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd=scratch,
            env=environment,
        ) as process:
            _running.add(process)
            _, stderr = process.communicate(pickle.dumps((function, arguments)))
        answer = Path(scratch, _ANSWER_FILE)
        if process.returncode == -signal.SIGINT:
            raise KeyboardInterrupt
        if not answer.exists():
            last_words = stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
            raise ProcessDied(f"a run's process ended with status {process.returncode}: {last_words}")
        if error := pickle.loads(answer.read_bytes()):
            raise error


def interrupt_calls() -> None:
    """Pass on a Ctrl-C that was sent to this process alone. On Windows the console sends it to all."""
    for process in list(_running) if sys.platform != "win32" else ():
        process.send_signal(signal.SIGINT)


def serve() -> None:
    answer = Path(_ANSWER_FILE).resolve()
    function, arguments = pickle.load(sys.stdin.buffer)
    del sys.path[0]  # a strategy that imports from the kit's folder would fail on the website
    sys.dont_write_bytecode = True
    error: Any = None
    try:
        function(*arguments)
    except (KitError, OSError, KeyboardInterrupt) as raised:
        error = raised
    answer.write_bytes(pickle.dumps(error))
