#!/bin/sh
set -eu
php -r 'echo json_encode(array_intersect_key(getenv(), array_flip(["address", "name", "user", "password"])));' >/etc/shop/database.json
