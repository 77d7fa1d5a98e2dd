#!/bin/sh
# Written by Lipari. Runs the snippet in the file $1 alone, as wp-config.php would. Whatever it printed,
# a warning included, would be on every page.
set -eu

php --syntax-check -d display_errors=stderr -d log_errors=off "$1" >/dev/null
# shellcheck disable=SC2016
said=$(setpriv --reuid www-data --regid www-data --clear-groups php -d display_errors=stdout -d log_errors=off -r '
	$_SERVER += ["HTTP_HOST" => "localhost", "REQUEST_URI" => "/", "REQUEST_METHOD" => "GET", "REMOTE_ADDR" => "127.0.0.1"];
	define("ABSPATH", "/usr/share/wordpress/");
	require ABSPATH . "wp-includes/plugin.php";
	if (is_file("/etc/wordpress/config-default.php")) {
		eval("?>" . strstr(file_get_contents("/etc/wordpress/config-default.php"), "\nrequire ", true));
	}
	$snippet = stream_get_contents(STDIN);
	str_starts_with($snippet, "<?php") || exit("the snippet must start with <?php");
	eval("?>$snippet");
	echo "sound";' <"$1") || true
if [ "$said" != sound ]; then
	echo "${said%sound}" >&2
	exit 1
fi
