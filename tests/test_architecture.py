"""The rule that the tools know no game."""

import unittest

from challenge.formats.sources import imported_modules, parse_source
from challenge.games import GAMES
from challenge.paths import PACKAGE_DIR


class Imports(unittest.TestCase):
    def test_only_the_table_and_the_commands_import_a_game(self):
        found = set()
        for path in PACKAGE_DIR.rglob("*.py"):
            names = imported_modules(parse_source(path.read_bytes(), path))
            if any(part in GAMES for name in names for part in name.split(".")):
                found.add(path.relative_to(PACKAGE_DIR).as_posix())
        self.assertEqual({name for name in found if not name.startswith(("cli/", "website/"))}, {"games/__init__.py"})
