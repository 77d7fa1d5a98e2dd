#!/bin/sh
set -eu
systemctl enable --now photo-reader
