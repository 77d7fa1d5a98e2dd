#!/bin/sh
# The names of PHP-FPM's unit and folder hold the version that the system's php-fpm stands for.
set -eu

version=$(dpkg-query --show --showformat '${Depends}' php-fpm | sed -n 's/.*php\([0-9.]*\)-fpm.*/\1/p')
echo "php=${version:?cannot tell the version of PHP-FPM}" >>"$LIPARI_OUTPUT"
