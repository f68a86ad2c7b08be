"""The rules of docs/architecture.md: every import points down, and the tools know no game."""

import ast
import re
import unittest
from functools import cache
from graphlib import TopologicalSorter

from challenge.formats.sources import imported_modules
from challenge.games import GAMES
from challenge.paths import AGENT_DIR, PACKAGE_DIR

# From the top down. A part imports only those of later lines.
LAYERS = (
    ("__main__",),
    ("cli",),
    ("lab", "website"),
    ("agents",),
    ("run",),
    ("games",),
    ("pages",),
    ("interface", "world"),
    ("formats",),
    ("paths", "__init__"),
)


@cache
def import_statements(path):
    nodes = ast.walk(ast.parse(path.read_bytes()))
    return ast.Module([node for node in nodes if isinstance(node, (ast.Import, ast.ImportFrom))], [])


@cache
def imports():
    """Pairs of a module of the kit and one that it imports, each as the parts of its path."""
    pairs = set()
    for path in PACKAGE_DIR.rglob("*.py"):
        parts = path.relative_to(PACKAGE_DIR).with_suffix("").parts
        for node in import_statements(path).body:
            for alias in node.names if isinstance(node, ast.ImportFrom) and node.level else ():
                package = (*parts[: -node.level], *(node.module.split(".") if node.module else ()))
                named = ((*package, alias.name), (*package, alias.name, "__init__"), package, (*package, "__init__"))
                found = (each for each in named if PACKAGE_DIR.joinpath(*each).with_suffix(".py").is_file())
                pairs.add((parts, next(found)))
    return pairs


class Imports(unittest.TestCase):
    def test_every_import_points_down(self):
        depth = {name: index for index, layer in enumerate(LAYERS) for name in layer}
        upward = {(one, other) for one, other in imports() if one[0] != other[0] and depth[one[0]] >= depth[other[0]]}
        self.assertEqual(upward, set())

    def test_no_two_modules_import_each_other_nor_two_rooms_of_a_layer(self):
        order = TopologicalSorter()
        for one, other in imports():
            order.add(one, other)
            if one[:2] != other[:2]:
                order.add("/".join(one[:2]), "/".join(other[:2]))
        order.prepare()  # it raises on a cycle, and names it

    def test_only_the_table_and_the_commands_import_a_game(self):
        importers = {
            one
            for one, other in imports()
            if other[0] == "games" and other[1] in GAMES and one[:2] != other[:2] and one[0] not in ("cli", "website")
        }
        self.assertEqual(importers, {("games", "__init__")})

    def test_the_kit_and_the_agent_never_import_the_kit_by_name(self):
        """The agent is uploaded without it, and installed it has another name."""
        for path in (*AGENT_DIR.rglob("*.py"), *PACKAGE_DIR.rglob("*.py")):
            names = {name.partition(".")[0] for name in imported_modules(import_statements(path))}
            self.assertFalse(names & {"challenge", "agent_observer", "tests"}, path)

    def test_no_module_of_the_kit_is_there_for_the_tests_alone(self):
        started_by_name = re.compile(r"__main__|cli/.*|lab/api|games/\w+/baselines/.*|games/tiles/website_detector")
        modules = {path.relative_to(PACKAGE_DIR).with_suffix("").parts for path in PACKAGE_DIR.rglob("[!_]*.py")}
        unused = {"/".join(each) for each in modules - {other for _, other in imports()}}
        self.assertEqual({name for name in unused if not started_by_name.fullmatch(name)}, set())
