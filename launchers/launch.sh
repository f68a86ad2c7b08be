#!/bin/sh
# Usage: launch.sh SCENARIO WALLCLOCK_SECONDS OUTPUT_FOLDER. Runs the agent and opens its replay.
CDPATH='' cd -- "$(dirname -- "$0")/.." || exit 1

python=
for candidate in python3.13 python3.12 python3.11 python3.10 python3.9 python3; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 9))' >/dev/null 2>&1; then
        python=$candidate
        break
    fi
done
if [ -z "$python" ]; then
    echo "Python 3.9 or newer was not found. Install it from https://www.python.org/downloads/ and try again." >&2
    exit 1
fi

replay=$PWD/$3/decision_replay.html
rm -f "$replay" # an earlier run's page must not pass for this one's
"$python" local_runner.py --scenario "$1" --wallclock "$2" --out "$3"
status=$?

if [ -f "$replay" ]; then
    printf 'Replay: %s\n' "$replay"
    if [ -x /usr/bin/osascript ]; then opener=open; else opener=xdg-open; fi # macOS, or else Linux
    "$opener" "$replay" >/dev/null 2>&1 &
fi
printf 'Report: %s\nExit status: %s\n' "$PWD/$3/score_report.json" "$status"
exit "$status"
