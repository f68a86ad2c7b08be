"""pack_agent.py"""

from __future__ import annotations

import argparse
import shlex
import sys
from pathlib import Path

from ..agents.files import DOTENV_FILE
from ..formats.files import sha256_of, write_bytes
from ..games import open_scenario
from ..paths import WORK_ROOT
from ..website.pack import build_package, check_destination, try_package
from .common import warn

SHORT_DIGEST_CHARACTERS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--agent", type=Path, default=WORK_ROOT / "agent", help="the agent's folder (agent)")
    add("--out", type=Path, default=Path("my-agent.zip"), help="the zip to write (my-agent.zip)")
    env = parser.add_mutually_exclusive_group().add_argument
    env("--with-env", action="store_true", help="pack .env too, so that your keys are uploaded with it")
    env("--no-env", action="store_true", help="leave out .env, as is the default")
    add("--allow-large", action="store_true", help="pack it even if it is too large for the platform")
    add("--scenario", "--card", help="what the unpacked zip plays as a trial (a tiny scenario of each game)")
    add("--python", default=sys.executable, help="the interpreter for the trial (this one)")
    add("--no-trial", action="store_true", help="do not play the unpacked zip")


def execute(args: argparse.Namespace) -> int:
    check_destination(args.out, args.agent)
    package = build_package(args.agent, warn, with_env=args.with_env, allow_large=args.allow_large)
    scenario = open_scenario(args.scenario, warn) if args.scenario else None
    trials = {} if args.no_trial else try_package(package, scenario, args.python, warn)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(args.out, package.content)
    print(f"wrote {args.out}: {len(package.content):,} bytes, sha256 {sha256_of(args.out)[:SHORT_DIGEST_CHARACTERS]}")
    print(f"entry: {shlex.join(package.manifest['run'])}")
    for command in package.manifest.get("build", ()):
        print(f"build: {shlex.join(command)}")
    print("files:", *package.names, sep="\n  ")
    for game, count in trials.items():
        print(f"trial: {count:,} decisions of {game} from the unpacked zip, no failure")
    if not trials:
        print("trial: not played")
    for name in package.dotenv_names:
        print(f"{name} is included")
        warn(f"any keys in {name} would be uploaded with the zip; save them on the website, and leave out --with-env")
    if not args.with_env and (args.agent / DOTENV_FILE).exists():
        print(f"{DOTENV_FILE} is left out; save your keys on the website, under Keys and network")
    return 0
