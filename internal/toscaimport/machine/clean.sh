#!/bin/sh
# Removes the files that a node's operations were given.
exec rm -rf -- "${LIPARI_FOLDER:?}"
