"""`check --model`: the reading test, with an agent's own prompt and the model that its settings name."""

from __future__ import annotations

import math
import os
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, Callable

from ..agents.environment import read_dotenv
from ..agents.files import DOTENV_FILE
from ..agents.importing import wrapper_imports
from ..agents.record import Agent
from ..formats.errors import KitError, Warn
from ..formats.files import Json
from ..games.fibres.notes.marking import NIGHTS, OFFSET_SECONDS, Marks, mark, sample_months
from ..games.fibres.wrapper import WRAPPER
from ..run.model_log import MODEL_LOG_FILE, failure_warning, read_model_log

CALLS_PER_NOTE = 10  # the budget, unless LLM_MAX_CALLS is set: room for any usual number of retries


def check_model(agent: Agent, note_count: int, say: Callable[[str], None], warn: Warn) -> bool:
    """Whether every note got a reply that fits the schema. How good the replies were is only reported."""
    folder = agent.folder
    ours = WRAPPER.files()
    files = {name: folder / name if (folder / name).is_file() else path for name, path in ours.items()}
    with wrapper_imports(WRAPPER._replace(files=lambda: files)), tempfile.TemporaryDirectory() as scratch:
        log = import_module("model_log").Log(os.path.join(scratch, MODEL_LOG_FILE))
        client = _client(folder / DOTENV_FILE, log, CALLS_PER_NOTE * note_count, warn)
        say(f"asking {client.settings.name} at {client.settings.base_url} to read {note_count} model-written notes")
        calendar = import_module("fibres.logs.note_times").Calendar(OFFSET_SECONDS, NIGHTS)
        truths: list[Json] = []
        for month in sample_months(note_count):
            notebook = import_module("fibres.logs.notes").Notebook(client, log, calendar)
            for truth in month:
                notebook.read({**truth, "reason": truth["text"]}, math.inf)
                truths.append(truth)
                record = read_model_log(Path(scratch)) or {}
                say(_line_for_note(len(truths), truth, record["notes"][-1]))
    marks = mark(truths, record["notes"])
    for line in _summary(marks):
        say(line)
    if trouble := failure_warning(record):
        warn(trouble)
    return marks.notes_read == marks.notes


def _client(dotenv_path: Path, log: Any, max_calls: int, warn: Warn) -> Any:
    """The settings come from `.env` or else from the shell, never from both, so that a key stays with its address."""
    settings = import_module("model_settings")
    dotenv = settings.filled(read_dotenv(dotenv_path, warn))
    variables = (
        dotenv if settings.wants_model(dotenv, platform_counts=True) else settings.filled({**os.environ, **dotenv})
    )
    if not settings.wants_model(variables, platform_counts=True):
        raise KitError(
            f"no model is switched on; set OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL in {dotenv_path} or in "
            "your shell, and leave out MODEL_PROVIDER=deterministic and OBSERVER_MODEL_DISABLED"
        )
    try:
        return import_module("model_client").client_from(variables, log, max_calls)
    except settings.ModelConfigurationError as error:
        raise KitError(str(error)) from None


def _line_for_note(number: int, truth: Json, reading: Json) -> str:
    if not reading["read"]:
        return f"note {number}: no usable reply"
    marks = mark([truth], [{**reading, "withdrawn": []}])
    wrong = marks.found_facts - marks.right_facts
    return f"note {number}: {marks.right_facts} of its {marks.true_facts} facts found, and {wrong} wrong"


def _summary(marks: Marks) -> Iterator[str]:
    def share(part: int, whole: int) -> str:
        return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")

    yield f"replies that fit the schema: {share(marks.notes_read, marks.notes)}"
    for what, right, found, true in (
        ("facts", marks.right_facts, marks.found_facts, marks.true_facts),
        ("withdrawals", marks.right_withdrawals, marks.found_withdrawals, marks.true_withdrawals),
    ):
        yield f"{what}: precision {share(right, found)}, recall {share(right, true)}"
    yield f"right facts that also have the right certainty: {share(marks.right_certainties, marks.right_facts)}"
