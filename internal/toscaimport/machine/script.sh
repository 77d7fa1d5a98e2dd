#!/bin/sh
# Runs a TOSCA operation's script. Its inputs are already in the environment.
#   LIPARI_FILE     the script
#   LIPARI_OUTPUTS  KEY=NAME words: the variable NAME, as the script leaves it, is the output KEY
#   LIPARI_OPTIONAL the keys that may be left empty
set -eu
cd "$LIPARI_FOLDER"
export DEBIAN_FRONTEND=noninteractive

interpreter=$(sed -n '1s/^#![[:space:]]*//p' "$LIPARI_FILE")
case $interpreter in
'') interpreter=${LIPARI_INTERPRETER:-/bin/bash} ;;
esac

# shellcheck disable=SC2086 # the first line may give the interpreter an argument
if [ -z "$LIPARI_OUTPUTS" ]; then
	exec $interpreter "$LIPARI_FILE"
fi

# The script writes under its own names, which Lipari may not accept.
results=$LIPARI_OUTPUT
LIPARI_OUTPUT=$results.named
: >"$LIPARI_OUTPUT"

# A shell script is sourced, since only its own shell can see its variables. A trap of its own takes
# the place of ours, so they are also saved when it runs to its end.
# shellcheck disable=SC2016 # this is expanded by the script's shell
sourced='
lipari_save() {
	set +x
	for lipari_pair in $(printf "%s" "$LIPARI_OUTPUTS"); do
		lipari_name=${lipari_pair#*=}
		eval "lipari_set=\${$lipari_name+yes} lipari_value=\${$lipari_name-}"
		[ -z "$lipari_set" ] || printf "%s" "$lipari_value" >"$LIPARI_OUTPUT.$lipari_name"
	done
}
trap "lipari_status=\$?; unset IFS; lipari_save; exit \$lipari_status" EXIT
. "$0"
lipari_status=$?
unset IFS
lipari_save
exit $lipari_status'

# shellcheck disable=SC2086 # as above
case "$interpreter " in
*[/\ ]sh\ * | *[/\ ]bash\ * | *[/\ ]dash\ *) $interpreter -c "$sourced" "$LIPARI_FILE" ;;
*) $interpreter "$LIPARI_FILE" ;;
esac

for pair in $LIPARI_OUTPUTS; do
	name=${pair#*=}
	if grep -q "^$name=" "$LIPARI_OUTPUT"; then
		value=$(sed -n "s/^$name=//p" "$LIPARI_OUTPUT" | tail -n 1)
	elif [ -e "$LIPARI_OUTPUT.$name" ]; then
		value=$(cat "$LIPARI_OUTPUT.$name")
	elif printf ' %s ' "${LIPARI_OPTIONAL-}" | grep -qF " ${pair%%=*} "; then
		value=
	else
		echo "the script did not set its output $name" >&2
		exit 1
	fi
	if [ "$(printf '%s' "$value" | wc -l)" -gt 0 ]; then
		echo "the output $name has several lines; encode it, for example with base64 -w 0" >&2
		exit 1
	fi
	printf '%s=%s\n' "${pair%%=*}" "$value" >>"$results"
done
