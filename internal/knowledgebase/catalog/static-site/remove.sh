#!/bin/sh
rm -rf /var/www/static-site
