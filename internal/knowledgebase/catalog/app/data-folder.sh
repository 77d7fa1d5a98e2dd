#!/bin/sh
# Once it is there, the folder may be a file server's, which root must not touch.
[ -e /var/lib/app/data ] || install -d -m 0750 -o app -g app /var/lib/app/data
