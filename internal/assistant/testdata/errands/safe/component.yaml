summary: Keeps a box for each client, in a format of its own
data: [/var/lib/safe]
provides:
  box:
    returns: {number: 12}
    backup: {save: {run: run.sh}, load: {run: run.sh}}
states:
  - {name: active, serves: [box]}
