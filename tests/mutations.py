"""Seeded damage to a file or a message."""

import re

TOKEN = re.compile(rb'"[^"\n]*"|[\w.:+-]+')
ODD_TOKENS = (
    *(
        b"",
        b"0",
        b"-1",
        b"1",
        b"0.5",
        b"90",
        b"1e-300",
        b"1e15",
        b"1e999",
        b"NaN",
        b"-Infinity",
        b"9" * 5000,
        b"null",
        b"true",
    ),
    *(b"[]", b"{}", b'""', b'"', b"[[1]]", b'"\\ud800"', b"\0", b"\xff", b"\r", b"\n", b",", "٣".encode(), b"[" * 3000),
    *(b"0001-01-01T00:00:00Z", b"9999-12-31T23:59:59Z", b"2026-02-30T00:00:00Z"),
)


def mutate(rng, content):
    tokens = list(TOKEN.finditer(content[:20_000]))
    start, end = rng.choice(tokens).span()
    kind = rng.random()
    if kind < 0.8:
        return content[:start] + (rng.choice(ODD_TOKENS) if kind < 0.6 else rng.choice(tokens)[0]) + content[end:]
    lines = content.splitlines(keepends=True)
    lines[rng.randrange(len(lines))] = rng.choice((b"", rng.choice(lines)))
    return content[:start] if kind < 0.85 else b"".join(lines)
