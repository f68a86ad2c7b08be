GOOD_QUALITY = 0.9


def choose_action(candidates, snapshot, memory):
    return 0 if candidates[0]["combined_quality"] >= GOOD_QUALITY else None
