#!/bin/sh
exec /usr/bin/python3 -BEsu /usr/local/lib/lipari-app/control.py "$DO"
