#!/bin/sh
runuser -u www-data -- sh -c 'echo written >/var/notes/note'
