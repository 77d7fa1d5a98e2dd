#!/bin/sh
set -eu
systemctl disable --now photo-reader
