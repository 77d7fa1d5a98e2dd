#!/bin/bash
echo "did ${LIPARI_OPERATION:?} on $(hostname)${SOURCE:+ for $SOURCE to ${TARGET:?}}${detail:+: $detail}"
id=id-of-$(hostname)
export id
