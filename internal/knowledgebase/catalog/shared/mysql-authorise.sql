{{- $user := .Use.replicas.user }}{{ $host := .Use.replicas.host -}}
CREATE USER IF NOT EXISTS {{ $user }}@{{ $host }} ACCOUNT LOCK;
-- To follow the log, to read all that a dump holds, and to keep tables as they are meanwhile.
GRANT REPLICATION SLAVE, BINLOG MONITOR, SELECT, SHOW VIEW, TRIGGER, EVENT, RELOAD ON *.* TO {{ $user }}@{{ $host }};
