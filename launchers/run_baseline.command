#!/bin/sh
# For a double click on macOS.
/bin/sh "$(dirname -- "$0")/run_baseline.sh"
status=$?
printf "Press Return to close."
read -r _
exit "$status"
