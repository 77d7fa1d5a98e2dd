#!/bin/sh
echo "$WHAT"
