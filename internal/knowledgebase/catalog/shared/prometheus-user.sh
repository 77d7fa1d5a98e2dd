#!/bin/sh
# Writes FILE, the web configuration of Prometheus or of one of its exporters: USER_NAME signs in with
# PASSWORD, and SETTINGS follow. These programs read the file anew for every request.
set -eu

# The old salt is kept, so that the same password gives the same file.
SALT=$(sed -n 's/^  "[^"]*": "\(.\{29\}\).*"$/\1/p' "$FILE" 2>/dev/null | head -n 1)
export SALT
hash=$(perl -e '
	my $salt = $ENV{SALT};
	if ($salt !~ m{^\$2b\$10\$[./A-Za-z0-9]{22}$}) {
		open my $random, "<", "/dev/urandom" or die "cannot read /dev/urandom: $!\n";
		read $random, my $bytes, 21;
		my @letters = (".", "/", "A" .. "Z", "a" .. "z", 0 .. 9);
		$salt = q{$2b$10$} . join("", map { $letters[$_ % 64] } unpack "C*", $bytes) . ".";
	}
	my $hash = crypt $ENV{PASSWORD}, $salt;
	die "this system cannot make a bcrypt hash\n" unless defined $hash && length $hash == 60;
	print $hash;
')

umask 027
printf '# Written by Lipari, which undoes changes made here.\nbasic_auth_users:\n  "%s": "%s"\n%s\n' "$USER_NAME" "$hash" "${SETTINGS:-}" >"$FILE.new"
chgrp prometheus "$FILE.new"
sync "$FILE.new"
mv "$FILE.new" "$FILE"
