#!/bin/sh
if [ ! -e /run/photo-reader/connected ]; then
	echo "waiting for the reader to reach its queue"
	exit 1
fi
