"""observation_requests.csv and observation_request_tiles.csv."""

from __future__ import annotations

from .....formats.files import Json
from .....formats.timestamps import DAY_SECONDS
from .....world.draws import weighted_pick
from .....world.nights import Night
from ..records import Request, Tile
from .draws import stream


def make_requests(config: Json, nights: list[Night], tiles: list[Tile]) -> list[Request]:
    rng = stream(config, "requests")
    classes = config["deadline_classes"]
    requests: list[Request] = []
    for night in nights[:: config["issue_every_n_nights"]]:
        available = [t.tile_id for t in tiles if t.available_from_utc <= night.start_utc < t.available_until_utc]
        if rng.random() >= config["occurrence_probability"] or not available:
            continue
        tile_ids = rng.sample(available, min(len(available), rng.randint(*config["tiles_per_request"])))
        deadline_class = weighted_pick(rng, {name: each["weight"] for name, each in classes.items()})
        mode = weighted_pick(rng, config["completion_modes"])
        required_count = len(tile_ids) if mode == "ALL" else rng.randint(1, len(tile_ids))
        request = Request(
            request_id=f"RQ{len(requests) + 1:04d}",
            issued_utc=night.start_utc,
            available_utc=night.start_utc,
            deadline_utc=night.start_utc + classes[deadline_class]["days"] * DAY_SECONDS,
            deadline_class=deadline_class,
            completion_mode=mode,
            required_tile_count=required_count,
            completion_reward=float(config["reward_per_required_tile"] * required_count),
            miss_penalty=float(config["miss_penalty_per_required_tile"] * required_count),
            reason=rng.choice(config["reasons"]),
            required_visits=dict.fromkeys(sorted(tile_ids), 1),
        )
        requests.append(request)
    return requests
