#!/bin/sh
exec /bin/sh "$(dirname -- "$0")/launch.sh" dev-reference 600 run_output
