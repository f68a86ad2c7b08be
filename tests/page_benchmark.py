"""The size and speed of a run's replay: python3 -m tests.page_benchmark RUN [OTHER_RUN]

A run of a card gets a different reason of the longest length for each decision. Times are CPU time: of this process
for writing, and of all Chromium's processes for the rest. A busy machine inflates them.
"""

import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from challenge.formats.errors import ignore
from challenge.games import game_of
from challenge.games.fibres.episode import FibreEpisode, Remark
from challenge.interface.game import Shown
from challenge.run.stored import load_other_run, load_run
from tests.browsers import PATIENCE_SECONDS, launch_chromium
from tests.support import scratch

MAX_MEGABYTES, MAX_OPENING_SECONDS, MAX_STEP_MS = 8, 3, 100
STEPS = 20
# The browser's own start is no cost of the page. It has finished when it uses next to no CPU for a while.
QUIET_SECONDS, QUIET_CPU_SECONDS = 10, 0.1
PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def write(path, folder, other_folder=None):
    run = load_run(Path(folder), None, ignore)
    other = other_folder and Shown(load_other_run(Path(other_folder), run.episode.scenario, ignore), "other")
    if isinstance(run.episode, FibreEpisode):
        run.episode.remarks = [Remark(f"{number} " * 240, "") for number in range(run.episode.answers)]
    started = time.process_time()
    game_of(run.episode.scenario).write_page(path, Shown(run, "run"), other)
    return time.process_time() - started


def browse(path):
    """The seconds of opening the page and the renderer's part of them, and the ms of a step and of a night."""
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        page, session = browser.new_page(viewport={"width": 1440, "height": 900}), browser.new_browser_cdp_session()

        def cpu_seconds(kind=None):
            page.evaluate(PAINTED)
            processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
            return sum(process["cpuTime"] for process in processes if kind in (None, process["type"]))

        def key_ms(key):
            page.evaluate("goToStep(RUN.steps.length >> 1)")
            before = cpu_seconds()
            for _ in range(STEPS):
                page.keyboard.press(key)
                page.evaluate(PAINTED)
            return 1000 * (cpu_seconds() - before) / STEPS

        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.goto(scratch().as_uri())
        earlier, before = -QUIET_SECONDS, cpu_seconds()
        while before - earlier > QUIET_CPU_SECONDS:
            time.sleep(QUIET_SECONDS)
            earlier, before = before, cpu_seconds()
        own_before = cpu_seconds("renderer")
        page.goto(path.as_uri())
        return cpu_seconds() - before, cpu_seconds("renderer") - own_before, key_ms("ArrowRight"), key_ms("n")


if __name__ == "__main__":
    page_path = scratch() / "page.html"
    writing_seconds = write(page_path, *sys.argv[1:])
    megabytes = page_path.stat().st_size / 1e6
    opening_seconds, rendering_seconds, step_ms, night_ms = browse(page_path)
    print(f"size {megabytes:.2f} MB, target {MAX_MEGABYTES}; written in {writing_seconds:.2f} s")
    print(
        f"opened in {opening_seconds:.2f} s, target {MAX_OPENING_SECONDS}; the renderer took {rendering_seconds:.2f} s"
    )
    print(f"a step {step_ms:.0f} ms, target {MAX_STEP_MS}; the next night {night_ms:.0f} ms")
    sys.exit(megabytes > MAX_MEGABYTES or opening_seconds > MAX_OPENING_SECONDS or step_ms > MAX_STEP_MS)
