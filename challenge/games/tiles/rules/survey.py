"""A survey in progress, and what one decision does to it."""

from __future__ import annotations

import copy
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ....formats.files import Json
from ....world.nights import Slot
from ..scenario.config_shapes import PROGRAMS
from ..scenario.records import Request, Scenario, Tile
from .conditions import Conditions, Segment
from .decisions import Decision


@dataclass
class Action:
    """What came of one decision. `penalty` leaves out `wait_penalty`, the cost of any idling that it caused."""

    decision: Decision
    outcome: str = ""
    start_utc: int | None = None
    elapsed_seconds: int = 0
    base_science: float = 0.0
    program_bonus: float = 0.0
    penalty: float = 0.0
    wait_penalty: float = 0.0
    segments: list[Segment] = field(default_factory=list)
    report_result: Json | None = None


class Survey:
    """The state of one run under the practice rules. Only `apply` changes it."""

    def __init__(self, scenario: Scenario, conditions: Conditions | None = None) -> None:
        self.scenario = scenario
        self.conditions = conditions or Conditions(scenario)
        self.slot_index = 0
        self.now_utc = scenario.slots[0].start_utc
        self.pending = dict(scenario.tiles)  # the uncompleted tiles
        self.banked: dict[str, tuple[float, float]] = {}  # (base science, program bonus) by completed tile
        self.base_science = 0.0
        self.program_bonus = 0.0
        self.flexible_completed: Counter[str] = Counter()  # by region
        self.visits: Counter[tuple[str, str]] = Counter()  # by (request id, tile id)
        self.visit_count = 0
        self.penalties: defaultdict[str, float] = defaultdict(float)  # those charged while playing
        self.wait_seconds: Counter[str] = Counter()
        self.actions: list[Action] = []
        self._slot_indices = {slot.slot_id: index for index, slot in enumerate(scenario.slots)}
        self._last_completable: Tile | None = None

    @property
    def finished(self) -> bool:
        return self.slot_index == len(self.scenario.slots)

    @property
    def slot(self) -> Slot:
        return self.scenario.slots[self.slot_index]

    def fork(self, scenario: Scenario) -> Survey:
        """An independent copy. It may go on under another scenario, which must be the same up to now."""
        twin = copy.copy(self)
        vars(twin).update((name, each.copy()) for name, each in vars(self).items() if isinstance(each, (list, dict)))
        twin.scenario, twin.conditions = scenario, self.conditions.fork(scenario)
        return twin

    def satisfied_tile_count(self, request: Request) -> int:
        return sum(self.visits[request.request_id, tile_id] >= n for tile_id, n in request.required_visits.items())

    def apply(self, decision: Decision) -> Action:
        action = Action(decision)
        action.outcome = self._act(action)
        self.actions.append(action)
        return action

    def wait_is_avoidable(self) -> bool:
        """Whether idling from the cursor costs points."""
        if self.scenario.site_weather[self.slot_index] is None:
            return False
        last = self._last_completable  # it usually still is, which spares the search
        if not (last and last.tile_id in self.pending and self.is_completable(last)):
            self._last_completable = next(filter(self.is_completable, self.pending.values()), None)
        return self._last_completable is not None

    def is_completable(self, tile: Tile) -> bool:
        return self.conditions.is_completable(tile, self.slot_index, self.now_utc)

    def extra_rewards(self) -> dict[str, float]:
        """Terms that another rule set adds to the score at settlement."""
        return {}

    def charged_penalties(self) -> dict[str, float]:
        return dict(self.penalties)

    def extra_report_sections(self) -> Json:
        return {}

    def _act(self, action: Action) -> str:
        decision = action.decision
        slot_index = self._slot_indices.get(decision.slot_id)
        if slot_index is None:
            action.start_utc = None if self.finished else self.now_utc
            return self._refuse(action, "unknown_slot")
        if slot_index < self.slot_index:
            self._charge(action, "invalid_action", self.scenario.rules.invalid_action)
            return "stale_decision"
        while self.slot_index < slot_index:
            self._idle(action, "implicit")
        action.start_utc = self.now_utc
        if decision.action == "wait":
            action.elapsed_seconds = self._idle(action, "explicit")
            return "wait"
        refusal = self._refusal(decision)
        return self._refuse(action, refusal) if refusal else self._expose(action, self.scenario.tiles[decision.tile_id])

    def _refusal(self, decision: Decision) -> str | None:
        tile = self.scenario.tiles.get(decision.tile_id)
        if tile is None or decision.program not in PROGRAMS:
            return "invalid_observe"
        if decision.request_id:
            request = self.scenario.requests.get(decision.request_id)
            if not (
                request
                and tile.tile_id in request.required_visits
                and request.available_utc <= self.now_utc < request.deadline_utc
            ):
                return "invalid_request_tag"
        elif not self._may_observe_untagged(tile):
            return "duplicate_tile"
        if self.conditions.weather_for(tile, self.slot_index) is None:
            return "unsafe_observation"
        if not self.conditions.is_legal(tile, self.now_utc):
            return "outside_tile_window"
        return None

    def _may_observe_untagged(self, tile: Tile) -> bool:
        return tile.tile_id in self.pending

    def _refuse(self, action: Action, outcome: str) -> str:
        if not self.finished:
            action.elapsed_seconds = self._idle(action, "invalid")
        if outcome == "unsafe_observation":
            self._charge(action, outcome, self.scenario.rules.unsafe_observation)
        else:
            self._charge(action, "invalid_action", self.scenario.rules.invalid_action)
        return outcome

    def _charge(self, action: Action, kind: str, amount: float) -> None:
        action.penalty += amount
        self.penalties[kind] += amount

    def _idle(self, action: Action, cause: str) -> int:
        """Let the rest of the slot pass; returns its seconds."""
        seconds = self.slot.end_utc - self.now_utc
        avoidable = self.wait_is_avoidable()
        self.wait_seconds[cause] += seconds
        self.wait_seconds["avoidable" if avoidable else "unavailable"] += seconds
        if avoidable:
            cost = seconds * self.scenario.rules.avoidable_wait_per_second
            action.wait_penalty += cost
            self.penalties["avoidable_wait"] += cost
        self._advance(seconds)
        return seconds

    def _advance(self, seconds: int) -> None:
        self.now_utc += seconds
        if self.now_utc == self.slot.end_utc:
            self.slot_index += 1
            if not self.finished:
                self.now_utc = self.slot.start_utc

    def _expose(self, action: Action, tile: Tile) -> str:
        base = bonus = 0.0
        for span in self.conditions.spans(tile, self.slot_index, self.now_utc):
            if not self.conditions.is_legal(tile, span.start_utc):
                break
            segment = self.conditions.expose(tile, span)
            if segment is None:
                return "weather_interrupted"
            action.segments.append(segment)
            action.elapsed_seconds += span.seconds
            base += segment.base_science
            bonus += self.conditions.program_bonus(segment, action.decision.program)
            self._advance(span.seconds)
        if action.elapsed_seconds < tile.exptime_seconds:
            self._charge(action, "invalid_action", self.scenario.rules.invalid_action)
            return "geometry_or_night_interrupted"
        action.base_science, action.program_bonus = self._bank(tile, base, bonus)
        if action.decision.request_id:
            self.visits[action.decision.request_id, tile.tile_id] += 1
            self.visit_count += 1
        if self.pending.pop(tile.tile_id, None) and not tile.required:
            self.flexible_completed[tile.region_id] += 1
        return "completed"

    def _bank(self, tile: Tile, base: float, bonus: float) -> tuple[float, float]:
        """Credit a completed exposure; returns the scores that its action shows."""
        if tile.tile_id in self.banked:
            return 0.0, 0.0
        self.banked[tile.tile_id] = base, bonus
        self.base_science += base
        self.program_bonus += bonus
        return base, bonus
