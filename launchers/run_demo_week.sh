#!/bin/sh
exec /bin/sh "$(dirname -- "$0")/launch.sh" demo-week 900 demo_week_output
