"""python3 -m challenge init DIR"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..agents.files import agent_files, read_files, write_files
from ..agents.finding import REGISTRY, find_agent
from ..formats.errors import KitError
from ..games import GAMES
from ..paths import AGENT_DIR, IS_INSTALLED

STRATEGIES = {agent.name: agent for agent in map(find_agent, REGISTRY) if agent.is_strategy}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to write it; no file there is replaced")
    parser.add_argument("--strategy", choices=STRATEGIES, help="start from this baseline, not from our strategy")


def execute(args: argparse.Namespace) -> int:
    sources = agent_files(AGENT_DIR)
    if args.strategy:
        sources[STRATEGIES[args.strategy].entry] = STRATEGIES[args.strategy].path
    if taken := [name for name in sources if (args.folder / name).exists()]:
        raise KitError(f"{args.folder} already has {', '.join(taken)}; choose another folder")
    write_files(read_files(sources), args.folder)
    program = "agent-observer" if IS_INSTALLED else "python3 -m challenge"
    folder = f'"{args.folder}"' if " " in str(args.folder) else args.folder
    print(f"wrote an agent to {args.folder}.")
    for game in sorted(GAMES.values(), key=lambda game: not game.is_on_website):
        remark = ", which the website runs" if game.is_on_website else ""
        print(f"For {game.name}{remark}, edit {args.folder / game.wrapper.strategy_name}, and try it:")
        print(f"  {program} run --agent {folder} --scenario {game.check_scenario}")
    print(f"Then:\n  {program} check {folder}\n  {program} pack --agent {folder}")
    return 0
