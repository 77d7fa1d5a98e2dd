#!/bin/sh
# Removes the settings, the key and the hashes.
rm -rf /etc/prometheus/lipari
