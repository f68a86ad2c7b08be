#!/bin/sh
# For a double click on macOS.
/bin/sh "$(dirname -- "$0")/run_fibre_demo.sh"
status=$?
printf "Press Return to close."
read -r _
exit "$status"
