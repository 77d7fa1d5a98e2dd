# A WordPress site that backs itself up to a bucket every six hours, whether or not Lipari is running.
#
#   export BACKUP_KEY_ID=… BACKUP_KEY_SECRET=…
#   lipari up examples/backed-up.yaml
#   lipari secret backed-up backups.password    # keep a copy somewhere else
version: 1
name: backed-up
target: aws
services:
  wordpress:
    set:
      title: My blog
backups:
  to: s3://my-backups/blog
  region: eu-north-1
  access_key: {env: BACKUP_KEY_ID}
  secret_key: {env: BACKUP_KEY_SECRET}
  every: 6h
  keep: {within: 2d, daily: 14, monthly: 12}
