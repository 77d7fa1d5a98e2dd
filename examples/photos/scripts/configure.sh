#!/bin/sh
set -eu
umask 077
cat >/etc/photo-reader.env <<SETTINGS
QUEUE_URL=${QUEUE_URL:?}
AWS_ENDPOINT_URL=${AWS_ENDPOINT_URL:?}
AWS_REGION=${AWS_REGION:?}
AWS_ACCESS_KEY_ID=${AWS_ACCESS_KEY_ID:?}
AWS_SECRET_ACCESS_KEY=${AWS_SECRET_ACCESS_KEY:?}
SETTINGS
systemctl daemon-reload
systemctl try-restart photo-reader
