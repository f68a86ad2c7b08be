"""Who wants each goal, and how much."""

from __future__ import annotations

from .shots import Option, Shot


class Book:
    """Each shot bids for goals, and a goal's price is its highest bid.

    Once bids are *firm*, a fibre bids its score for the one goal that it takes, and the prices add up to the plan's
    points. Until then it bids for each goal in its cell what it would lose without that one: the score, less the gain
    of its best other choice. So a shot can take a goal from another that has a good second choice, and the bids settle
    towards the best matching of fibres and goals (max-product belief propagation: Bayati, Shah and Sharma, 2008).
    """

    def __init__(self, goal_count: int) -> None:
        self.prices = [0.0] * goal_count
        self.is_firm = False
        self._bids: list[dict[int, float]] = [{} for _ in range(goal_count)]  # by the start of the bidding shot
        self.held: dict[int, list[Option]] = {}  # likewise: what its fibres take

    def withdraw(self, shot: Shot) -> None:
        prices, key = self.prices, shot.start_utc
        for _, goal, _, _ in shot.options:
            bids = self._bids[goal]
            if key in bids and bids.pop(key) >= prices[goal]:
                prices[goal] = max(bids.values()) if bids else 0.0
        del self.held[key]

    def post(self, shot: Shot) -> float:
        """Returns the shot's surplus."""
        prices, key = self.prices, shot.start_utc
        firsts: dict[int, tuple[float, Option]] = {}  # by fibre, with its gain
        second_gains: dict[int, float] = {}
        bids = []
        for gain, option in sorted([(each[2] - prices[each[1]], each) for each in shot.options], reverse=True):
            fibre, goal, score, _ = option
            if fibre not in firsts:
                firsts[fibre] = gain if gain > 0 else 0.0, option
            elif not self.is_firm:
                second_gains.setdefault(fibre, gain if gain > 0 else 0.0)
                bids.append((goal, score - firsts[fibre][0]))
        self.held[key] = [option for _, option in firsts.values()]
        bids += [(goal, score - second_gains.get(fibre, 0.0)) for fibre, goal, score, _ in self.held[key]]
        for goal, bid in bids:
            if bid > 0:
                self._bids[goal][key] = bid
                if bid > prices[goal]:
                    prices[goal] = bid
        return sum([gain for gain, _ in firsts.values()])

    def price_without(self, goal: int, shot: Shot) -> float:
        bids = self._bids[goal]
        if len(bids) == (shot.start_utc in bids):
            return 0.0
        return max([bid for key, bid in bids.items() if key != shot.start_utc])
