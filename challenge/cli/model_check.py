"""`check --model`: the reading test, with an agent's own prompt and the model that its settings name."""

from __future__ import annotations

import os
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any, Callable

from ..agents.environment import read_dotenv
from ..agents.files import DOTENV_FILE
from ..agents.importing import wrapper_imports
from ..agents.record import Agent
from ..formats.errors import KitError, Warn
from ..formats.timestamps import format_utc
from ..games.fibres.notes.marking import Marks, Sample, mark, samples
from ..games.fibres.notes.reading import fact_record, read_logs
from ..games.fibres.wrapper import WRAPPER
from ..run.model_log import MODEL_LOG_FILE, failure_warning, read_model_log


def check_model(agent: Agent, log_count: int, say: Callable[[str], None], warn: Warn) -> bool:
    """Whether the model is of use: it must answer, find facts that the rules miss, and add more right than wrong."""
    folder = agent.folder
    files = {name: folder / name if (folder / name).is_file() else path for name, path in WRAPPER.files().items()}
    alone, together = [], []
    with wrapper_imports(WRAPPER._replace(files=lambda: files)), tempfile.TemporaryDirectory() as scratch:
        variables = {**_variables(folder / DOTENV_FILE, warn), "MODEL_LOG": os.path.join(scratch, MODEL_LOG_FILE)}
        say(f"asking {_model_named(variables)} to read {log_count} model-written logs, reworded to defeat the rules")
        for sample in samples(log_count, reworded=True):
            by_rules = read_logs(sample.logs, sample.utc_offset_hours, sample.nights)
            alone.append(mark(sample, by_rules["faults"] + by_rules["pauses"]))
            facts = _read(sample, variables, Path(scratch), say)
            together.append(mark(sample, [fact_record(fact) for fact in facts if fact.is_sure or fact.by_model]))
        record = read_model_log(Path(scratch)) or {}
    rules, both = (Marks(*map(sum, zip(*marks))) for marks in (alone, together))
    for name, marks in (("the rules alone", rules), ("with the model", both)):
        say(f"{name}: recall {_share(marks.right, marks.true)}, precision {_share(marks.right, marks.found)}")
    if trouble := failure_warning(record):
        warn(trouble)
    gained = both.right - rules.right
    is_of_use = gained > max(0, both.found - rules.found - gained)
    if unread := sum(not note["read"] for note in record["notes"]):
        say(f"the check fails, as {unread} of the logs got no usable reply")
    elif not is_of_use:
        added = "more wrong facts than right ones" if gained > 0 else "no right fact"
        say(f"this model is of no use: it adds {added}")
    return is_of_use and not unread


def _read(sample: Sample, variables: dict[str, str], log_folder: Path, say: Callable[[str], None]) -> Any:
    """The facts that the agent's own adviser has after the sample's last log."""
    nights = [
        {"observing_start_utc": format_utc(start_utc), "observing_end_utc": format_utc(end_utc)}
        for start_utc, end_utc in sample.nights
    ]
    publication = {"site": {"utc_offset_hours": sample.utc_offset_hours}, "survey": {"nights": nights}}
    adviser, facts = import_module("fibres.logs.adviser").Adviser(publication, variables), ()
    for log in sample.logs:
        request = {
            "record_type": "observation_request",
            **{key: log[key] for key in ("request_id", "issued_at_utc", "reason")},
        }
        started = time.monotonic()
        facts = adviser.advise({"now_utc": log["issued_at_utc"], "new_messages": [request]})
        notes = (read_model_log(log_folder) or {})["notes"]
        note = next((each for each in notes if each["request_id"] == log["request_id"]), None)
        outcome = "nothing was left for the model" if not note else "no usable reply"
        if note and note["read"]:
            outcome = f"{len(note['facts'])} facts from the model, and {len(note['dropped'])} dropped"
        say(f"log {log['request_id']}: {outcome} ({time.monotonic() - started:.0f} s)")
    return facts


def _variables(dotenv_path: Path, warn: Warn) -> dict[str, str]:
    """The settings come from `.env` or else from the shell, never from both, so that a key stays with its address."""
    settings = import_module("model_settings")
    dotenv = settings.filled(read_dotenv(dotenv_path, warn))
    is_in_dotenv = settings.wants_model(dotenv, platform_counts=True)
    variables: dict[str, str] = dotenv if is_in_dotenv else settings.filled({**os.environ, **dotenv})
    if not settings.wants_model(variables, platform_counts=True):
        raise KitError(
            f"no model is switched on; set OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL in {dotenv_path} or in "
            "your shell, and leave out MODEL_PROVIDER=deterministic and OBSERVER_MODEL_DISABLED"
        )
    return variables


def _model_named(variables: dict[str, str]) -> str:
    log = import_module("model_log").Log(variables["MODEL_LOG"])
    try:
        settings = import_module("model_client").client_from(variables, log, 0).settings
    except import_module("model_settings").ModelConfigurationError as error:
        raise KitError(str(error)) from None
    return f"{settings.name} at {settings.base_url}"


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")
