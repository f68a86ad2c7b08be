"""The manual's links and paths lead somewhere, and the tutorial's commands run."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import unittest

from challenge.games.fibres.cards.load import load_card
from challenge.paths import KIT_ROOT
from tests.agent_folders import NARROW_SEARCH
from tests.fibres.downloads import download_of, public_files, zipped
from tests.support import FULL, kit, scratch

PAGES = (KIT_ROOT / "README.md", *sorted((KIT_ROOT / "docs").rglob("*.md")))
BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link that stays within the kit."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


class References(unittest.TestCase):
    def test_every_link_and_anchor_resolves(self):
        broken = [
            f"{page.relative_to(KIT_ROOT)}: {path.name}#{anchor}"
            for page in PAGES
            for path, anchor in links(page)
            if not path.exists() or (anchor and anchor not in anchors(path))
        ]
        self.assertEqual(broken, [])

    def test_another_page_links_to_every_page(self):
        linked = {path for page in PAGES for path, _ in links(page) if path != page}
        self.assertEqual(set(PAGES[1:]) - linked, set())

    def test_every_path_that_it_names_exists(self):
        for page in PAGES:
            text = page.read_text(encoding="utf-8")
            named = re.findall(r"`((?:challenge|agent|tests)/[\w/]+(?:\.py|\.js|/))`", text)
            modules = re.findall(r"python3 -m (tests\.[\w.]+)", text)
            paths = [*named, *(f"{module.replace('.', '/')}.py" for module in modules)]
            with self.subTest(page.name):
                self.assertEqual([path for path in paths if not (KIT_ROOT / path).exists()], [])


@unittest.skipUnless(FULL, "plays a dozen cards")
class Tutorial(unittest.TestCase):
    """To be cheap, the clone's agent searches little, and each comparison stops after one card."""

    def setUp(self):
        self.clone = scratch()
        for name in ("agent", "challenge", "scenarios"):
            shutil.copytree(KIT_ROOT / name, self.clone / name, ignore=shutil.ignore_patterns(".env"))
        for script in KIT_ROOT.glob("*.py"):
            shutil.copy(script, self.clone)
        with open(self.clone / "agent" / "fibres" / "pace.py", "a", encoding="utf-8") as pace:
            pace.write(NARROW_SEARCH.rpartition("pace.")[2])

    def download(self):
        """What the website would give back for the packed zip."""
        card, run = scratch() / "card", scratch() / "run"
        kit("make-scenario", "--base", "v4-demo", "--days", 4, "--targets", 1200, "--out", card, check=True)
        kit("run", "--scenario", card, "--agent", self.clone / "my-agent.zip", "--out", run, check=True)
        shutil.copy(zipped(download_of({"1-a": run})), self.clone / "results.zip")
        shutil.copytree(public_files(load_card(card)), self.clone / "card-a")

    def type_in(self, line):
        if "results.zip" in line and not (self.clone / "results.zip").exists():
            self.download()
        _, *words = shlex.split(line + (" --limit 1" if " compare " in line else ""))
        done = subprocess.run([sys.executable, *words], cwd=self.clone, capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, 0, f"{line}\n{done.stderr}")
        self.assertNotIn("warning", done.stderr, line)

    def save(self, source):
        """A block of one line replaces the strategy's first line."""
        strategy = self.clone / "mine" / "my_fibre_strategy.py"
        rest = strategy.read_text(encoding="utf-8").partition("\n")[2] if source.count("\n") == 1 else ""
        strategy.write_text(source + rest, encoding="utf-8")

    def test_its_commands_run_in_order_and_its_first_idea_loses_required_targets(self):
        comparisons = []
        for language, block in BLOCK.findall((KIT_ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")):
            if language == "python":
                self.save(block)
                continue
            for line in block.splitlines():
                self.type_in(line)
                if " compare " in line:
                    comparisons.append(json.loads((self.clone / "compare_output" / "comparison.json").read_bytes()))
        first, _, confirmed, like = comparisons
        self.assertLess(first["terms"]["required_penalty"], 0)
        self.assertTrue(confirmed["confirm"])
        self.assertTrue(like["identical_runs"])  # the limit was lifted
        self.assertTrue((self.clone / "results" / "1-a" / "decision_replay.html").exists())
