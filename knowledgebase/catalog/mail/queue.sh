#!/bin/sh
# Lists (DO=list) or retries (DO=flush) the mail that waits.
case $DO in
list) exec postqueue -p ;;
flush) exec postqueue -f ;;
esac
