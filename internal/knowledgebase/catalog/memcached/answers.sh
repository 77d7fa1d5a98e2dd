#!/bin/bash
# Passes if the server at ADDRESS answers a command.
set -eu

exec 3<>"/dev/tcp/$ADDRESS/11211"
printf 'version\r\n' >&3
read -r -t 5 answer <&3
[[ $answer == VERSION* ]]
