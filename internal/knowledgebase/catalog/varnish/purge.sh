#!/bin/sh
# Makes Varnish forget every page that it holds.
exec varnishadm ban 'obj.status != 0' >/dev/null
