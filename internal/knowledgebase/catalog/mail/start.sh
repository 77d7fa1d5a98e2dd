#!/bin/sh
# Starts Postfix, and has it try the waiting mail with the present settings.
set -eu

if [ "$INCOMPLETE" = true ]; then
	echo "the design gives a user for the SMTP server, but no password" >&2
	exit 1
fi

systemctl --quiet enable --now postfix
# On Debian 12 that unit only groups others, and stays active when the real one has stopped.
if [ "$(systemctl show --value --property Type postfix)" = oneshot ]; then
	systemctl start postfix@-
fi
postqueue -f
