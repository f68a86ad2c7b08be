"""After each exposure: the sky's quality, the dome, sectors, faults and the pointing offset."""
