#!/bin/sh
echo "waiting for ever"
exec sleep infinity
