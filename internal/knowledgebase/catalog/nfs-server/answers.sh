#!/bin/sh
# Passes if the server answers a call of each protocol that clients use.
set -eu

rpcinfo -T tcp "$ADDRESS" nfs 3
rpcinfo -T tcp "$ADDRESS" nfs 4
rpcinfo -T tcp "$ADDRESS" mountd 3
