#!/bin/sh
set -eu
install -d -m 0750 -g www-data /etc/shop
php -r 'echo json_encode(["title" => getenv("title")]);' >/etc/shop/shop.json
cat >/etc/apache2/sites-available/shop.conf <<'SITE'
<VirtualHost *:80>
    DocumentRoot /var/www/shop
</VirtualHost>
SITE
