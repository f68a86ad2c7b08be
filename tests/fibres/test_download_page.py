"""The replay of a download from the website, in Chromium."""

from challenge.games.fibres.downloads.audit import audit_download, unknowns
from challenge.games.fibres.downloads.public import read_public_card
from challenge.games.fibres.downloads.reading import read_download
from challenge.games.fibres.page.download import write_download_page
from tests.browsers import PHONE, PageTest, amount, slow
from tests.fibres.cards import eventful
from tests.fibres.downloads import download_of, played, public_files
from tests.support import kit, scratch

WORDS_OF_THE_TRUTH = "(?i)dome (open|closed|was)|zenith quality|hidden from|blocked|in reach|gave no reason"


def downloaded(run, has_card):
    public = read_public_card(public_files(eventful()), None) if has_card else None
    return read_download(download_of({"1-a": run}) / "1-a", public)


def page_of(*downloads):
    write_download_page(path := scratch() / "page.html", *downloads)
    return path


@slow
class DownloadTest(PageTest):
    def test_it_shows_the_website_s_figures_and_claims_nothing_of_the_truth(self):
        for has_card in (False, True):
            download = downloaded(played(), has_card)
            page, audit = self.open(page_of(download), viewport=PHONE), audit_download(download)
            self.assertEqual(amount(page.inner_text("#total")), round(download.total, 2))
            self.assertEqual(page.locator("#unknowns li").all_inner_texts(), unknowns(download))
            self.assertRegex(page.inner_text("#required-count"), f"^{audit['counts']['required_missing']} ")
            losses = {name.replace(" ", "_"): -amount(points) for name, _, points in self.cells(page, "#losses")}
            self.assertEqual(losses, {name: round(each, 2) for name, each in (audit["shortfall"] or {}).items()})
            self.assertEqual((page.is_visible("#map"), page.is_visible("#field")), (has_card, has_card))
            for key in ("End", "Home", ".", "n"):
                page.keyboard.press(key)
                self.assert_no_stray_value(page)
                self.assertNotRegex(page.inner_text("main"), WORDS_OF_THE_TRUTH)
            self.assertEqual(amount(self.figure(page, "#night-summary", "Hits")), audit["nights"][1]["hits"])
            index, score = max(download.ledger.best_scores.items(), key=lambda each: each[1])
            page.fill("#search", download.target_ids[index])
            self.assertEqual(amount(page.inner_text("#target-score")), round(score, 3))
            self.assert_fits_a_phone(page)

    def test_one_that_exposed_nothing_opens_alone_and_beside_another(self):
        idle = scratch()
        kit("run", "--scenario", eventful().folder, "--agent", "fibre-idle-v1", "--out", idle, check=True)
        for has_card in (False, True):
            ours, theirs = downloaded(idle, has_card), downloaded(played(), has_card)
            self.assert_no_stray_value(self.open(page_of(ours)))
            page = self.open(page_of(ours, theirs))
            self.assertEqual(amount(self.cells(page, "#versus-terms")[-1][1]), round(ours.total - theirs.total, 1))
            self.assertEqual(page.is_visible("#versus-regions"), has_card)
            self.assert_no_stray_value(page)
