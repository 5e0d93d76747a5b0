#!/bin/sh
# The collector's own example ends when its waiter is tagged, and hangs until its alarm when not.
set -u
[ "$("$1" tagged | tr '\n' ' ')" = "collecting collected " ] || exit 1
output=$("$1")
status=$?
[ "$status" -eq 142 ] && [ "${output#*collected}" = "$output" ]
