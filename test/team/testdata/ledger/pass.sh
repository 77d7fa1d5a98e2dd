#!/bin/sh
# Not idempotent, on purpose: the file shows how often each state was entered.
set -eu
echo "$GATE" >>/var/log/ledger
echo "waiting at the gate $GATE"
until [ -e "/run/gate-$GATE" ]; do sleep 0.1; done
echo "through the gate $GATE"
