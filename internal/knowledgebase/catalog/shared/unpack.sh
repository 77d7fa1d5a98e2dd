#!/bin/sh
# Unpacks ARCHIVE, the file of a "files" value, as the new FOLDER. The text of one file gets the name SINGLE.
set -eu
export LC_ALL=C.UTF-8
umask 022

work=$FOLDER.unpacking
rm -rf "$work" "$FOLDER"
mkdir -p "$work"
trap 'rm -rf "$work"' EXIT
top=$work

if [ "$(head -c 4 "$ARCHIVE" | od -An -tx1 | tr -d ' ')" != 504b0304 ]; then
	install -m 0755 "$ARCHIVE" "$work/$SINGLE"
else
	# The files get the present time, so that caches see them change. Status 1 is a warning, as of Windows' backslashes.
	unzip -qq -o -DD -P '' "$ARCHIVE" -d "$work" </dev/null || [ $? -eq 1 ]
	find "$work" -depth \( -name .git -o -name __MACOSX -o -name .DS_Store \) -exec rm -rf {} +
	# People and forges wrap what they pack in one folder.
	if [ "$(find "$work" -mindepth 1 -maxdepth 1 -printf %y)" = d ] && [ "$(unzip -zqq "$ARCHIVE")" != "lipari: a folder" ]; then
		top=$(find "$work" -mindepth 1 -maxdepth 1)
	fi
fi
chmod -R u+rwX,go=rX "$top"
mv -T "$top" "$FOLDER"
