"""pack_agent.py"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from ..files import sha256_of
from ..games import open_scenario
from ..paths import WORK_ROOT
from ..website.pack import build_package, check_destination, try_package, write_package
from .common import warn

SHORT_DIGEST_CHARACTERS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--agent", type=Path, default=WORK_ROOT / "agent", help="the agent's folder (agent)")
    add("--out", type=Path, default=Path("my-agent.zip"), help="the zip to write (my-agent.zip)")
    add("--no-env", action="store_true", help="leave out .env, and so your keys")
    add("--allow-large", action="store_true", help="pack it even if it is too large for the platform")
    add("--scenario", help="what the unpacked zip plays as a trial (one night under the practice rules)")
    add("--python", default=sys.executable, help="the interpreter for the trial (this one)")
    add("--no-trial", action="store_true", help="do not play the unpacked zip")


def execute(args: argparse.Namespace) -> int:
    check_destination(args.out, args.agent)
    package = build_package(args.agent, warn, with_env=not args.no_env, allow_large=args.allow_large)
    scenario = open_scenario(args.scenario, warn) if args.scenario else None
    trial = None if args.no_trial else try_package(package, scenario, args.python, warn)
    write_package(package, args.out)
    print(f"wrote {args.out}: {len(package.content):,} bytes, sha256 {sha256_of(args.out)[:SHORT_DIGEST_CHARACTERS]}")
    print(f"entry: {package.entry}")
    print("files:", *package.names, sep="\n  ")
    print(f"trial: {trial.answers:,} decisions from the unpacked zip, no failure" if trial else "trial: not played")
    for name in package.dotenv_names:
        print(f"{name} is included, with any keys in it: give this zip to the website only, or pack with --no-env")
    return 0
