"""python3 -m challenge init DIR"""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path

from ..errors import KitError
from ..games import DEFAULT_GAME
from ..lab.contestants.registry import REGISTRY
from ..paths import AGENT_DIR, IS_INSTALLED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to write it; no file there is replaced")
    parser.add_argument("--strategy", choices=REGISTRY, help="start from this baseline, not from our strategy")


def execute(args: argparse.Namespace) -> int:
    sources = {path.name: path for path in (*sorted(AGENT_DIR.glob("*.py")), AGENT_DIR / ".env.example")}
    if args.strategy:
        sources[DEFAULT_GAME.wrapper.strategy_name] = REGISTRY[args.strategy].path
    if taken := [name for name in sources if (args.folder / name).exists()]:
        raise KitError(f"{args.folder} already has {', '.join(taken)}; choose another folder")
    args.folder.mkdir(parents=True, exist_ok=True)
    for name, source in sources.items():
        shutil.copyfile(source, args.folder / name)
    program = "agent-observer" if IS_INSTALLED else "python3 -m challenge"
    folder = f'"{args.folder}"' if " " in str(args.folder) else args.folder
    print(f"wrote an agent to {args.folder}. Edit {args.folder / DEFAULT_GAME.wrapper.strategy_name}, and then:")
    for command in (f"run --agent {folder} --scenario demo-week", f"check {folder}", f"pack --agent {folder}"):
        print(f"  {program} {command}")
    return 0
