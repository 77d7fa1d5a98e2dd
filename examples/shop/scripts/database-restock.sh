#!/bin/sh
set -eu
mariadb -N "${name:?}" -e 'UPDATE products SET stock = stock + 10; SELECT CONCAT(name, ": ", stock) FROM products ORDER BY name'
