#!/bin/sh
exec /bin/sh "$(dirname -- "$0")/launch.sh" v4-demo 900 fibre_demo_output
