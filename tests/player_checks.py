"""What the replays of both games must do alike."""

from tests.browsers import PHONE

SCHEME = "getComputedStyle(document.documentElement).colorScheme"


class PlayerChecks:
    """For a PageTest with a `path`, whose page has a `subject_id` that ends in 9, and a link in `#requests`."""

    def test_a_pick_stays_until_it_is_released(self):
        page = self.open(self.path)
        page.keyboard.press("Home")
        page.fill("#search", self.subject_id)
        for key in ("Enter", ".", ".", "n"):
            page.keyboard.press(key)
        self.assertIn("Night 2", page.inner_text("#night-title"))
        self.assertIn(self.subject_id, page.inner_text("#subject-card h2"))
        page.keyboard.press("Escape")
        self.assertNotIn(self.subject_id, page.inner_text("#subject-card h2"))
        self.assertFalse(page.is_visible("#release"))

    def test_search_takes_a_bare_number_and_says_when_there_is_none(self):
        page = self.open(self.path)
        for typed in ("9", "t9", f" {self.subject_id.lower()} ", "\N{FULLWIDTH DIGIT NINE}"):
            page.keyboard.press("Escape")
            page.keyboard.press("/")
            page.keyboard.insert_text(typed)
            self.assertIn(self.subject_id, page.inner_text("#subject-card h2"))
            page.keyboard.press("Enter")
        for typed in ("9999999", "X9", "constructor"):
            page.fill("#search", typed)
            self.assertRegex(page.inner_text("#search-result"), "No such (tile|target)")
        page.keyboard.press("Escape")
        self.assertEqual(page.evaluate("document.activeElement.tagName"), "BODY")

    def test_an_unknown_id_typed_key_by_key_leaves_the_pick_and_back_clears_the_box(self):
        page = self.open(self.path)
        for keys in ("/99999", "/9\n/19999"):
            page.keyboard.type(keys)
            self.assertEqual(page.evaluate("cursor.pick?.id"), self.subject_id if "\n" in keys else None)
            self.assertIn("No such", page.inner_text("#search-result"))
            page.go_back()
            self.assertEqual((page.input_value("#search"), page.inner_text("#search-result")), ("", ""))
            page.keyboard.press("Escape")

    def test_enter_shows_the_found_card_clear_of_the_player_and_gives_it_the_focus(self):
        for viewport in ({**PHONE, "height": 900}, {"width": 1280, "height": 720}):
            page = self.open(self.path, viewport=viewport)
            page.keyboard.type("/9\n")
            card, player = (page.locator(each).bounding_box() for each in ("#subject-card", "#player"))
            self.assertEqual(page.evaluate("document.activeElement.id"), "subject-card")
            self.assertGreaterEqual(card["y"], 0)
            self.assertLessEqual(card["y"] + card["height"], player["y"])

    def test_back_undoes_a_jump_and_a_reload_keeps_the_moment_and_the_theme(self):
        page = self.open(self.path, color_scheme="dark")
        self.assertEqual(page.evaluate(SCHEME), "dark")
        page.keyboard.press("Home")
        page.keyboard.type("t..")
        before = page.inner_text("main")
        page.locator("#requests a").first.click()
        after = page.inner_text("main")
        self.assertNotEqual(after, before)
        page.go_back()
        self.assertEqual(page.inner_text("main"), before)
        page.go_forward()
        self.assertEqual(page.inner_text("main"), after)

        page.evaluate("goToStep(0); chooseSpeed(2); setPlaying(true)")
        page.wait_for_function("() => cursor.row.step.index > 4")
        page.evaluate("addEventListener('pagehide', () => (sessionStorage.seen = byId('position').textContent))")
        page.reload()
        self.assertEqual(page.text_content("#position"), page.evaluate("sessionStorage.seen"))
        self.assertEqual(page.evaluate(SCHEME), "light")

    def test_the_time_in_an_address_outranks_the_decision_of_an_earlier_run(self):
        page = self.open(self.path)
        opening = page.inner_text("#position")
        stamp, first_id = page.evaluate("[timestamp(NIGHTS[1].start_utc + 60), RUN.rows[0].id]")
        self.assertIn("Night 2", self.open(self.path, f"#at={stamp}&decision={first_id}").inner_text("#moment"))
        nonsense = self.open(self.path, "#at=soon&decision=%&tile=constructor&target=constructor")
        self.assertEqual(nonsense.inner_text("#position"), opening)

    def test_a_key_hides_the_tooltip_and_keeps_the_focus_in_its_card(self):
        page = self.open(self.path)
        page.keyboard.press("Home")
        page.keyboard.press(".")
        page.hover("#night")
        self.assertTrue(page.is_visible("#tooltip"))
        page.locator("#decision-card a").first.evaluate("link => link.focus({preventScroll: true})")
        page.keyboard.press("ArrowRight")
        self.assertEqual(page.evaluate("document.activeElement.closest('section')?.id"), "decision-card")
        page.keyboard.press("n")
        self.assertFalse(page.is_visible("#tooltip"))

    def test_a_phone_shows_everything_and_a_wider_window_redraws(self):
        page = self.open(self.path, viewport=PHONE)
        for key in ("Home", ".", "End"):
            page.keyboard.press(key)
            self.assert_fits_a_phone(page)
        page.set_viewport_size({"width": 700, "height": 700})
        page.locator("#survey > svg[width^='6']").wait_for()
