"""Cards that keep given targets: other weather, a fitted climate, spec folders, and a user's own list."""

import json
import unittest
from pathlib import Path
from statistics import fmean

from challenge.formats.errors import KitError, ignore
from challenge.games import GAMES
from challenge.games.fibres.cards.designs import bundled_spec, changed, event_counts, spec_of, station_design
from challenge.games.fibres.cards.load import load_card
from challenge.games.fibres.cards.records import FAULT, TERRAIN
from challenge.games.fibres.cards.troubles import JOB, read_troubles
from challenge.games.fibres.episode import FibreEpisode
from challenge.games.fibres.like.target_lists import parse_site, read_target_list
from challenge.games.fibres.rules.field import Field
from challenge.interface.game import Run
from challenge.paths import AGENT_DIR
from tests.fibres.cards import EVENTFUL, card_of, eventful
from tests.fibres.downloads import public_files, zipped
from tests.support import FULL, kit, scratch

GAME = GAMES["fibres"]
TABLES = ("public/targets.csv", "public/footprint.csv", "public/v4_night_calendar.csv", "truth/v4_slots.csv")


def made(base, **options):
    GAME.generate(Path(base), out := scratch() / "card", options, ignore)
    return out


def files_of(folder, *names):
    names = names or [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    return {name: (folder / name).read_bytes() for name in names}


def listed(text, warn=ignore):
    (path := scratch() / "targets.csv").write_text(text, encoding="utf-8")
    return read_target_list(path, bundled_spec("v4-demo"), warn)


def watched(card, faults):
    """The folder of a run that follows one high target, and reports each of these faults after half an hour."""
    episode, told = FibreEpisode(card), set()
    while not episode.ending:
        now = episode.survey.now_utc
        due = {fault for fault in faults if card.open_seconds(fault.start_utc, now) >= 1800} - told
        told |= due
        episode.commit({"action": "report"} if due else look(card, now))
    GAME.write_files(Run(episode, episode.ending), run := scratch(), ignore, False)
    return run


def look(card, now):
    if now < card.next_slot(now).start_utc:
        return {"action": "wait", "duration_seconds": 900}
    sidereal_deg = card.sky.sidereal_deg(now)
    (alt, az), name = max((card.sky.alt_az_deg(t.position, sidereal_deg), t.target_id) for t in card.targets[:20])
    assignments = {Field(card.instrument, alt - 0.3, az).fibre_at(alt, az): name}
    pointing = {"alt_deg": alt - 0.3, "az_deg": az}
    return {"action": "observe", "pointing": pointing, "assignments": assignments, "duration_seconds": 900}


class OtherWeather(unittest.TestCase):
    def test_all_that_is_public_is_kept_and_the_seed_draws_the_rest(self):
        card, public = eventful(), public_files(eventful())
        kept = (*TABLES, "config/v4_fiber_config.json", "config/v4_score_config.json")
        first, second = made(public, seed=5), made(public, seed=6)
        self.assertEqual(files_of(first, *kept), files_of(card.folder, *kept))
        self.assertNotEqual(load_card(first).weather, load_card(second).weather)
        self.assertNotEqual(load_card(first).pointing_offset_deg, (0, 0))
        for base in (zipped(public), card.folder):
            self.assertEqual(files_of(made(base, seed=5)), files_of(first))

    def test_a_design_gives_the_missing_config_and_the_climate_which_the_card_then_keeps(self):
        bare = public_files(eventful(), with_config=False)
        self.assertRaisesRegex(KitError, "no config/.*--design", made, bare)
        folder = made(bare, design="station-month")
        self.assertEqual(files_of(folder, *TABLES), files_of(eventful().folder, *TABLES))
        GAME.weather_case(folder, 9).generate(again := scratch())
        self.assertIn(JOB, [trouble.kind for trouble in read_troubles(again)])
        self.assertEqual(files_of(again), files_of(made(folder, seed=9)))

    def test_compare_plays_many_weathers_of_public_files_and_notices_an_edit(self):
        public = public_files(eventful())
        words = "--agent", "fibre-idle-v1", "--suite", public, "--seeds", 2, "--vs", "fibre-idle-v1", "--workers", 1
        kit(
            "compare", *words, "--out", scratch(), "--cache", cache := scratch(), "--log", scratch() / "log", check=True
        )
        first, second = map(load_card, filter(Path.is_dir, (cache / "scenarios").iterdir()))
        self.assertEqual((first.targets, second.targets), (eventful().targets,) * 2)
        self.assertNotEqual(first.weather, second.weather)
        before, table = GAME.weather_case(public, 1).recipe(), public / "targets.csv"
        table.write_text("".join(table.read_text().splitlines(keepends=True)[:-1]))
        self.assertNotEqual(GAME.weather_case(public, 1).recipe(), before)

    def test_a_written_spec_gives_the_same_card(self):
        for base, options in (("v4-demo", {"days": 4, "targets": 300}), (eventful().folder, {"seed": 4})):
            card = made(base, write_spec=(spec := scratch() / "spec"), **options)
            self.assertEqual(files_of(made(spec)), files_of(card))
        printed = json.loads(kit("make-scenario", "--base", "v4-b", "--write-spec", spec, "--force").stdout)
        self.assertEqual((printed["seed"], len(files_of(spec))), (20260930, 5))
        tables = public_files(eventful(), with_config=False)
        self.assertRaisesRegex(KitError, "is no spec folder", made, "v4-demo", write_spec=tables)


class Fit(unittest.TestCase):
    """A poor sky, a dome that often closes and three deep faults."""

    @classmethod
    def setUpClass(cls):
        weather = {
            "quality": {"seeing_arcsec": {"nominal": 2.0}},
            "background_closure": {"start_probability_per_open_slot": 0.08, "reopen_probability_per_closed_slot": 0.2},
            "instrument_fault": {"placement": "random", "instrument_efficiency_multiplier_range": [0.2, 0.2]},
        }
        changes = {
            "nights": 12,
            "card": {"stress": False},
            "weather": changed(event_counts(2, 0, 0, 0, 0, 3, 0, 3), weather),
        }
        cls.card = card = card_of(spec_of("fitted", 1, changed(EVENTFUL, changes)))
        run = watched(card, card.faults)
        done = kit("make-scenario", "--base", public_files(card), "--like", run, "--out", out := scratch() / "like")
        cls.facts, cls.likes = json.loads(done.stdout)["like"], [load_card(made(out, seed=seed)) for seed in range(8)]

    def test_the_sky_and_the_closures(self):
        def figures(card):
            skies = [sky.transparency * sky.sky_quality / sky.seeing_arcsec for sky in card.weather if sky]
            return fmean(skies), 1 - len(skies) / len(card.slots)

        (sky, closed), (like_sky, like_closed) = figures(self.card), map(fmean, zip(*map(figures, self.likes)))
        self.assertLess(self.facts["sky_gain"], 0.7)
        self.assertAlmostEqual(like_sky / sky, 1, delta=0.1)
        self.assertGreater(closed, 0.25)
        self.assertAlmostEqual(like_closed, closed, delta=0.05)

    @unittest.skipUnless(FULL, "plays a second card")
    def test_a_run_under_faults_that_it_never_reports_is_refused(self):
        nightly = {"card": {"stress": False, "station": {"jobs": {"night_share": 1}}}}
        card = card_of(spec_of("jobs", 1, changed(station_design(EVENTFUL, "a"), nightly)))
        with self.assertRaisesRegex(KitError, "almost no light"):
            made(card.folder, like=watched(card, faults=()))

    def test_the_faults_and_the_announced_events(self):
        def kinds(card):
            return sorted(event.event_type for event in card.events if event.event_type != TERRAIN)

        self.assertEqual(kinds(self.likes[0]), kinds(self.card))
        hills = [event for event in self.likes[0].events if event.event_type == TERRAIN]
        self.assertEqual(len(hills), len(self.card.bulletins[0].record["notices"]))  # two in one direction are one
        depths = [e.multipliers.instrument_efficiency for e in self.likes[0].events if e.event_type == FAULT]
        self.assertAlmostEqual(fmean(depths), 0.2, delta=0.05)


class OwnTargets(unittest.TestCase):
    def test_a_list_as_people_keep_one_is_the_same_as_a_clean_one(self):
        clean = listed("target_id,ra_deg,dec_deg,feature_flux,required\nM1,83.625,22.5,0.5,true\nB,10.5,-0.25,2,false")
        for text in (
            "\ufeffMine\r\n\r\nName;RA (deg);Dec (deg);Flux;Required\r\nM1;83,625;22,5;;yes\r\nB;10,5;-0,25;2;\n;;",
            "DEJ2000\tRAJ2000\tobject\tflux\trequired\n+22:30:00\t05:34:30.0\tM1\t\t1\n-00 15 00\t00 42\tB\t2\t0\n",
            "id,ra,dec,flux,required\nM1,5h34m30s,22°30\u2032,,X\nB,10.5°,\u22120° 15',2,N\n",
            "name,ra_hours,dec,flux,required\nM1,5.575,22.5,,TRUE\nB,0.7,-0.25,2,FALSE\n",
        ):
            with self.subTest(text):
                self.assertEqual(listed(text), clean)

    def test_what_is_wrong_or_unused_is_named(self):
        for text, cause in (
            ("name,dec\nA,3\n", "line 1: the header must have the columns ra and dec"),
            ("ra,dec\n1,2\n5:61:00,2\n", "line 3: ra is '5:61:00'"),
            ("ra,dec\n5:34:30 AM,2\n", "line 2: ra is"),
            ("ra,dec\n1,91\n", "line 2: dec is '91'"),
            ("name,ra,dec\nA,1,2\nA,3,4\n", "line 3: the target id A is used twice"),
            ("name,ra,dec\nA,1,2\nTotal,1,2\n", "line 3: 'Total' looks like a sum"),
            ("ra,dec\n" + "".join(f"{2 * n},0\n" for n in range(12)), "may be in hours"),
        ):
            self.assertRaisesRegex(KitError, cause, listed, text)
        listed("ra,dec,Vmag\n1,2,3\n", (warnings := []).append)
        self.assertIn("not used: 'vmag'", warnings[0])
        for text, cause in (("20,10", "three numbers"), ("95,0,0", "a latitude"), ("-24.6,70.4,-4", "to the east")):
            self.assertRaisesRegex(KitError, cause, parse_site, text)

    @unittest.skipUnless(FULL, "starts our agent")
    def test_our_agent_observes_what_can_be_seen_from_the_site(self):
        (table := scratch() / "mine.csv").write_text("name,ra,dec\nSouth,11.9,-25.3\nNorth,20,70\n")
        words = "--targets-csv", table, "--site", "-30.2,-70.8,-4", "--days", 1, "--out", (card := scratch() / "card")
        self.assertIn("1 of the 2 targets, such as North, are never", kit("make-scenario", *words, check=True).stderr)
        self.assertEqual(load_card(card).config["site"]["latitude_deg"], -30.2)
        run = json.loads(kit("run", "--scenario", card, "--agent", AGENT_DIR, "--out", scratch()).stdout)
        self.assertEqual((run["targets_observed"], run["fallbacks"]), (1, 0))
