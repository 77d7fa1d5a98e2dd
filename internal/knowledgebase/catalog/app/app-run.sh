#!/bin/sh
# Runs a command, or with none a shell, as the program: in its folder, as its user, with its environment.
exec /usr/bin/python3 -BEs /usr/local/lib/lipari-app/launch.py command "$@"
