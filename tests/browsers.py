"""Opening pages from disk: in the chromium on PATH through Playwright, and in Firefox through its Marionette port."""

import functools
import importlib.util
import json
import os
import re
import shutil
import socket
import subprocess
import time
import unittest

from tests.support import FULL, scratch

MARKUP = "=1+1</script><b>"
STRAY_VALUE = re.compile(r"NaN|undefined|Infinity|∞|\bnull\b|(?<!=\")\bfalse\b(?! report)|\[object")
PATIENCE_SECONDS = 180  # only to end a test that hangs: a busy machine is slow
DESK, PHONE = {"width": 1400, "height": 900}, {"width": 390, "height": 800}
# What a narrow screen cuts off or hides in a box that scrolls, and the controls that are too small for a finger.
LAYOUT_FAULTS = """[
    ...[document.documentElement, ...document.querySelectorAll("section, .table, .scrolls, #player")]
        .filter((each) => each.scrollWidth > each.clientWidth + 1),
    ...[...document.querySelectorAll("main .scrolls")].filter((each) => each.scrollHeight > each.clientHeight + 1),
    ...[...document.querySelectorAll("button, select, #search")]
        .filter((each) => each.offsetParent && Math.min(each.offsetWidth, each.offsetHeight) < 44),
].map((each) => each.outerHTML.slice(0, 200))"""

slow = unittest.skipUnless(FULL, "plays and opens whole surveys")


def require(is_there, problem):
    if not is_there:
        raise RuntimeError(problem) if FULL else unittest.SkipTest(problem)


def amount(text):
    return float(text.replace(",", "").replace("\N{MINUS SIGN}", "-"))


def launch_chromium(playwright):
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )


@functools.cache
def _module_tab():
    """One tab serves a whole test module, since a new one costs more than most tests."""
    is_there = shutil.which("chromium") and importlib.util.find_spec("playwright")
    require(is_there, "the browser tests need chromium on PATH, and `pip install playwright`")
    from playwright.sync_api import sync_playwright

    playwright = sync_playwright().start()
    unittest.addModuleCleanup(playwright.stop)
    browser = launch_chromium(playwright)
    unittest.addModuleCleanup(browser.close)
    unittest.addModuleCleanup(_module_tab.cache_clear)
    page, troubles = browser.new_page(), []
    page.set_default_timeout(1000 * PATIENCE_SECONDS)
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(error.stack))
    page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))
    return page, troubles


class PageTest(unittest.TestCase):
    """A test fails if a page logs anything, or asks for anything but itself."""

    @classmethod
    def setUpClass(cls):
        cls.tab, cls.troubles = _module_tab()

    def tearDown(self):
        troubles = self.troubles.copy()
        self.troubles.clear()
        self.assertEqual(troubles, [])

    def open(self, path, address="", viewport=DESK, color_scheme="light"):
        """Opens the page afresh, in place of the one before."""
        page = self.tab
        if page.url.startswith("file:"):
            page.evaluate("localStorage.clear()")
        page.goto("about:blank")
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme)
        page.goto(path.as_uri() + address)
        return page

    def cells(self, page, selector):
        script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        return page.locator(f"{selector} tbody tr").evaluate_all(script)

    def figure(self, page, selector, name):
        return page.locator(f"{selector} dt:text-is({json.dumps(name)}) + dd").inner_text()

    def assert_no_stray_value(self, page):
        self.assertIsNone(STRAY_VALUE.search(page.inner_html("main")))

    def assert_fits_a_phone(self, page):
        self.assertEqual(page.evaluate(LAYOUT_FAULTS), [])


class Firefox:
    """Playwright drives only its own build of Firefox. Marionette's messages are a length, a colon and JSON."""

    PREFERENCES = (
        ("marionette.port", 0),
        ("toolkit.legacyUserProfileCustomizations.stylesheets", True),
        ("network.dns.disabled", True),
        ("network.captive-portal-service.enabled", False),
        ("network.connectivity-service.enabled", False),
        ("services.settings.server", "data:,#remote-settings-dummy/v1"),
    )

    def __init__(self, add_cleanup):
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        require(program, "the Firefox tests need firefox-esr or firefox on PATH")
        profile = scratch()
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in self.PREFERENCES)
        (profile / "user.js").write_text("".join(lines))
        (profile / "chrome").mkdir()
        (profile / "chrome" / "userChrome.css").write_text(":root { min-width: 0 !important; }")  # as narrow as a phone
        command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, env={**os.environ, "HOME": str(profile)}, **quiet)
        add_cleanup(process.wait)
        add_cleanup(process.terminate)
        port_file, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE_SECONDS
        while not (port_file.exists() and port_file.read_text()):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{program} did not start")
            time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", int(port_file.read_text())), PATIENCE_SECONDS) as connection:
            self._stream = connection.makefile("rwb")
        add_cleanup(self._stream.close)
        self._receive()
        self.call("NewSession")

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        if error:
            raise AssertionError(f"{command}: {error['message']}")
        return result and result.get("value")

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[])

    def text(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).textContent")

    def click(self, selector):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).scrollIntoView({{block: 'center'}})")
        (element,) = self.call("FindElement", using="css selector", value=selector).values()
        self.call("ElementClick", id=element)

    def type(self, keys):
        presses = [{"type": stroke, "value": key} for key in keys for stroke in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": presses}])

    def _receive(self):
        return json.loads(self._stream.read(int(b"".join(iter(lambda: self._stream.read(1).strip(b":"), b"")))))
