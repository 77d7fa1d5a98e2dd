#!/bin/sh
set -eu
systemctl disable --now apache2
