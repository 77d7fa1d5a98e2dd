package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/provider/local"
)

const databasesCanary canary = "Kestrelwharf"

// databasesDesign has the primaries and caches on one machine, the replicas on a second, and a client on a third.
const databasesDesign = `
name: databases
system: SYSTEM
services:
  client:
    use: {mysql: mariadb-primary, postgresql: postgresql, redis: redis, memcached: memcached,
      mysql_reader: mariadb-replica, postgresql_reader: postgresql-replica}
    set: {mysql.password: {env: PASSWORD}, postgresql.password: {env: PASSWORD}}
  mariadb-primary: {}
  postgresql: {set: {log_limit: 32MiB}}
  mariadb-replica: {set: {password: {env: PASSWORD}}}
  postgresql-replica: {set: {primary.password: {env: PASSWORD}}}
  redis: {set: {password: {env: PASSWORD}, memory: 8MiB}}
  memcached: {}
placement:
  together: [[mariadb-primary, postgresql, redis, memcached], [mariadb-replica, postgresql-replica]]
  apart: [[client, postgresql, postgresql-replica]]
`

var databasesKinds = []string{"mysql", "postgresql"}

// databases is a deployment of every data service, whose design changes from one scenario to the next.
type databases struct {
	*deployment
	text string
	// rows is how many each database should have.
	rows int
	// These name machines.
	client, primary, replica string
}

func deployDatabases(t *testing.T, design string) *databases {
	t.Helper()
	onlyInFull(t, "deploys databases")
	d := &databases{deployment: newDeployment(t, "databases"), text: design}
	d.setenv("PASSWORD", databasesCanary.password())
	t.Cleanup(func() {
		if databasesCanary.in(d.printed.String()) {
			t.Error("the password was printed")
		}
	})
	d.change(t)
	d.locate(t)
	return d
}

func (d *databases) locate(t *testing.T) {
	s := d.status(t)
	first := func(component string) string { return append(s.hosting(component), "")[0] }
	d.client, d.primary, d.replica = first("client"), first("postgresql"), first("postgresql-replica")
}

// tryChange replaces each old text with the new one that follows it, and deploys the result.
func (d *databases) tryChange(t *testing.T, edits ...string) (said string, err error) {
	t.Helper()
	for ; len(edits) > 0; edits = edits[2:] {
		if !strings.Contains(d.text, edits[0]) {
			t.Fatalf("the design does not hold %q", edits[0])
		}
		d.text = strings.Replace(d.text, edits[0], edits[1], 1)
	}
	must(t, os.WriteFile(d.file, []byte(d.text), 0o600))
	_, said, err = d.try(t, "up", d.file, "--catalog", "testdata/databases", "--yes", "--allow-data-loss")
	return said, err
}

func (d *databases) change(t *testing.T, edits ...string) {
	t.Helper()
	if said, err := d.tryChange(t, edits...); err != nil {
		t.Fatalf("up: %v\n%s", err, tail(said))
	}
}

func (d *databases) tryAs(t *testing.T, service string, words ...string) (string, error) {
	for _, word := range words {
		service += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	output, errors, err := d.try(t, "ssh", d.name, d.client, "--", service)
	return strings.TrimSpace(output + errors), err
}

// want has the client give a command, and checks that the answer holds a text, be it a refusal.
func (d *databases) want(t *testing.T, answer string, words ...string) {
	t.Helper()
	if got, err := d.tryAs(t, "client", words...); !strings.Contains(got, answer) || answer == "" && err != nil {
		t.Fatalf("%q gives %q, %v; want %q", words, got, err, answer)
	}
}

// wantRows waits until the table has its rows, on the primary and for readers.
func (d *databases) wantRows(t *testing.T) {
	t.Helper()
	for _, kind := range []string{"mysql", "mysql-reader", "postgresql", "postgresql-reader"} {
		eventually(t, fmt.Sprint(d.rows, " rows through ", kind), func() bool {
			got, _ := d.tryAs(t, "client", kind, "SELECT count(*) FROM all_notes WHERE body = 'é🦜'")
			return got == fmt.Sprint(d.rows)
		})
	}
}

func (d *databases) addRow(t *testing.T) {
	t.Helper()
	d.rows++
	for _, kind := range databasesKinds {
		d.want(t, "", kind, "INSERT INTO notes (body) VALUES ('é🦜')")
	}
}

func (d *databases) fill(t *testing.T) {
	t.Helper()
	for _, kind := range databasesKinds {
		d.want(t, "", kind, "CREATE TABLE notes (id SERIAL PRIMARY KEY, body TEXT); CREATE VIEW all_notes AS SELECT * FROM notes")
	}
	d.want(t, "", "postgresql", "CREATE EXTENSION pg_trgm")
	d.addRow(t)
	d.want(t, "OK", "redis", "SET", "note", "kept")
}

func (d *databases) operate(t *testing.T, operation string, services ...string) {
	t.Helper()
	for _, service := range services {
		d.run(t, "run", d.name, service, operation)
	}
}

func (d *databases) wantReading(t *testing.T, instance, level, text string) {
	t.Helper()
	eventually(t, fmt.Sprintf("%s to read %s: %s", instance, level, text), func() bool {
		var s struct {
			Readings []struct{ Name, Instance, Level, Text string }
		}
		output, _, _ := d.try(t, "status", d.name, "--json")
		must(t, json.Unmarshal([]byte(output), &s))
		for _, r := range s.Readings {
			if r.Name == "replication" && r.Instance == instance {
				return r.Level == level && strings.Contains(r.Text, text)
			}
		}
		return false
	})
}

func (d *databases) scenario(t *testing.T, name string, run func(*testing.T)) {
	t.Helper()
	if !t.Run(name, run) {
		t.FailNow()
	}
}

func TestDatabasesOnDebian12(t *testing.T) {
	d := deployDatabases(t, strings.Replace(databasesDesign, "SYSTEM", "debian-12", 1))
	d.fill(t)
	d.scenario(t, "are backed up and restored", d.areRestored)
	d.scenario(t, "stand outside for another service", d.standOutside)
	d.scenario(t, "copy again what fell behind", d.fallBehind)
	d.scenario(t, "hand over without loss", d.handOver)
	d.scenario(t, "are primaries in full once promoted", d.lead)
}

func TestDatabasesOnDebian13(t *testing.T) {
	d := deployDatabases(t, strings.Replace(databasesDesign, "SYSTEM", "debian-13", 1))
	d.fill(t)
	d.scenario(t, "serve only those bound", d.serve)
	d.scenario(t, "are backed up and restored", d.areRestored)
	d.scenario(t, "gain and lose a replica", d.scale)
	d.scenario(t, "outlast a reboot", d.reboot)
	d.scenario(t, "outlast the loss of the primary", d.losePrimary)
}

const databasesCluster = `
name: databases
system: debian-13
services:
  client: {use: {mysql: galera}, set: {mysql.password: {env: PASSWORD}}}
  galera: {replicas: 2}
`

func TestDatabasesClusterOnDebian13(t *testing.T) {
	deployDatabases(t, databasesCluster).cluster(t)
}

func (d *databases) cluster(t *testing.T) {
	d.want(t, "", "mysql", "CREATE OR REPLACE TABLE notes (body VARCHAR(9) PRIMARY KEY); INSERT INTO notes VALUES ('kept')")
	file := d.backUp(t)
	d.want(t, "", "mysql", "DELETE FROM notes")
	d.restore(t, d.deployment, file)

	// After a crash of both, one is found to be the newest, and the other has to be copied in full.
	members := d.status(t).hosting("galera")
	for _, machine := range members {
		d.ssh(t, machine, "systemctl kill --signal STOP mariadb")
	}
	for _, machine := range members {
		d.ssh(t, machine, "systemctl stop --no-block mariadb; systemctl kill --signal KILL mariadb; systemctl stop mariadb")
	}
	d.ssh(t, members[1], "rm /var/lib/mysql/grastate.dat")
	d.change(t)
	d.want(t, "kept", "mysql", "SELECT body FROM notes")
	if got := d.ssh(t, members[1], "mariadb -BNe 'SELECT body FROM shop_1.notes'"); got != "kept\n" {
		t.Errorf("the member that was copied holds %q", got)
	}
}

func (d *databases) serve(t *testing.T) {
	d.wantRows(t)
	d.want(t, "read-only", "mysql-reader", "DELETE FROM notes")
	d.want(t, "read-only", "postgresql-reader", "DELETE FROM notes")
	d.want(t, "denied", "mysql", "SELECT * FROM mysql.user")
	d.want(t, "no pg_hba.conf entry", "postgresql", "SELECT 1", "-d", "postgres")
	d.want(t, "permission denied", "postgresql-reader", "SELECT 1", "-d", "postgres")
	d.want(t, "8388608", "redis", "CONFIG", "GET", "maxmemory")
	d.want(t, "VALUE note 0 4\r\nkept", "memcached", "set note 0 0 4", "kept", "get note")
	d.want(t, "STAT udpport 0", "memcached", "stats settings")
	d.wantReading(t, "mariadb-replica-1", "fine", "behind the primary")
	d.wantReading(t, "postgresql-replica-1", "fine", "behind the primary")

	// The replicas' machine is not the application's.
	address := d.address(t, d.primary)
	if got := d.ssh(t, d.replica, "psql -w -h "+address+" -U client Shop-1 2>&1 || true"); !strings.Contains(got, "no pg_hba.conf entry") {
		t.Errorf("from a machine that is not bound, PostgreSQL says %q", got)
	}
	if got := d.ssh(t, d.client, "redis-cli -h "+address+" GET note"); !strings.Contains(got, "NOAUTH") {
		t.Errorf("without a password, Redis says %q", got)
	}
	if got := d.ssh(t, d.primary, `cd /; runuser -u postgres -- psql -Atc "SELECT rolpassword FROM pg_authid WHERE rolname = 'client'"`); !strings.HasPrefix(got, "SCRAM-SHA-256") {
		t.Error("the password is not kept for SCRAM")
	}
}

func (d *databases) address(t *testing.T, machine string) string {
	return strings.Fields(d.ssh(t, machine, "hostname -I"))[0]
}

func (d *databases) areRestored(t *testing.T) {
	file := d.backUp(t)
	d.addRow(t)
	d.want(t, "OK", "redis", "MSET", "note", "changed", "other", "new")
	d.wantRows(t)
	d.restore(t, d.deployment, file)
	d.rows--
	d.wantRows(t)
	d.want(t, "kept", "redis", "GET", "note")
	d.want(t, "0", "redis", "EXISTS", "other")
	// The application still owns what was restored.
	for _, kind := range databasesKinds {
		d.want(t, "", kind, "ALTER TABLE notes ADD extra INT")
	}
}

// standOutside gives a second client the accounts of the first, as if someone else ran the servers.
func (d *databases) standOutside(t *testing.T) {
	before := d.text
	common := "host: " + d.address(t, d.primary) + ", password: {env: PASSWORD}"
	d.change(t, "[[mariadb-primary", "[[client, guest], [mariadb-primary", "services:\n", `services:
  my: {outside: mysql, set: {name: shop_1, user: shop, `+common+`}}
  pg: {outside: postgresql, set: {name: Shop-1, user: client, `+common+`}}
  keys: {outside: redis, set: {`+common+`}}
  guest: {component: client, use: {mysql: my, postgresql: pg, redis: keys}}
`)
	good := d.text
	d.setenv("WRONG", "not the password")
	wrong := strings.Replace(common, "PASSWORD", "WRONG", 1)
	for _, fault := range []struct{ edits, causes []string }{
		{[]string{"shop, " + common, "shop, " + wrong}, []string{"cannot log in to my", "the password is wrong"}},
		{[]string{"client, " + common, "client, " + wrong}, []string{"cannot log in to pg", "the password is wrong"}},
		{[]string{"{" + common, "{port: 6380, " + common}, []string{"cannot reach keys", "refused"}},
	} {
		said, err := d.tryChange(t, fault.edits...)
		for _, cause := range fault.causes {
			if err == nil || !strings.Contains(said, cause) {
				t.Errorf("up ends with %v, and does not say %q:\n%s", err, cause, tail(said))
			}
		}
		d.text = good
	}
	for _, words := range [][]string{{"mysql", "SELECT count(*) FROM notes"}, {"postgresql", "SELECT count(*) FROM notes"}, {"redis", "EXISTS", "note"}} {
		if got, err := d.tryAs(t, "guest", words...); got != "1" {
			t.Errorf("for the guest, %q gives %q, %v", words, got, err)
		}
	}
	d.text = before
	d.change(t)
	d.wantRows(t)
}

func (d *databases) promote(t *testing.T) {
	t.Helper()
	d.operate(t, "promote", "mariadb-replica", "postgresql-replica")
	_, databases, _ := strings.Cut(d.text, "  mariadb-primary:")
	d.change(t, "mysql: mariadb-primary, postgresql: postgresql, redis: redis, memcached: memcached", "mysql: mariadb-replica, postgresql: postgresql-replica",
		"  mariadb-primary:"+databases, "  mariadb-replica: {state: promoted}\n  postgresql-replica: {state: promoted}\n")
}

func (d *databases) handOver(t *testing.T) {
	for _, service := range []string{"mariadb-replica", "postgresql-replica"} {
		if _, said, err := d.try(t, "run", d.name, service, "promote"); err == nil || !strings.Contains(said, "still takes writes") {
			t.Fatalf("promoting %s beside a live primary ends with %v:\n%s", service, err, said)
		}
	}
	d.addRow(t)
	d.operate(t, "freeze", "mariadb-primary", "postgresql")
	for _, kind := range databasesKinds {
		d.want(t, "read-only", kind, "DELETE FROM notes")
	}
	d.promote(t)
	d.addRow(t)
	d.wantRows(t)
}

func (d *databases) lead(t *testing.T) {
	d.backUp(t)
	d.change(t, "mariadb-replica: {state: promoted}", `mariadb-replica: {state: promoted, use: {replicas: my-standby}}
  my-standby: {component: mariadb-replica}
  pg-standby: {component: postgresql-replica}`,
		"mysql_reader: mariadb-replica, postgresql_reader: postgresql-replica", "mysql_reader: my-standby, postgresql_reader: pg-standby")
	d.addRow(t)
	d.wantRows(t)
}

func (d *databases) reboot(t *testing.T) {
	for _, machine := range []string{d.primary, d.replica} {
		d.deployment.reboot(t, machine)
	}
	eventually(t, "all to be well", func() bool {
		_, _, err := d.try(t, "status", d.name)
		return err == nil
	})
	d.addRow(t)
	d.wantRows(t)
	d.want(t, "kept", "redis", "GET", "note")
}

// fallBehind has the primaries drop the log that their stopped replicas need.
func (d *databases) fallBehind(t *testing.T) {
	d.ssh(t, d.replica, "systemctl stop 'postgresql@*' && mariadb -e 'STOP SLAVE'")
	d.wantReading(t, "mariadb-replica-1", "trouble", "stopped")
	d.addRow(t)
	slot := d.ssh(t, d.primary, `cd / && mariadb -e "KILL USER 'replica mariadb-replica-1'; FLUSH BINARY LOGS" &&
		for _ in 1 2 3 4; do runuser -u postgres -- psql -qc 'CREATE TABLE t (); DROP TABLE t' -c 'SELECT pg_switch_wal()' -c CHECKPOINT >/dev/null; done &&
		until [ "$(mariadb -BNe "PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY; SHOW BINARY LOGS" | wc -l)" = 1 ]; do sleep 1; done &&
		runuser -u postgres -- psql -Atc 'SELECT wal_status FROM pg_replication_slots'`)
	if strings.TrimSpace(slot) != "lost" {
		t.Errorf("past its limit, the slot is %q", slot)
	}
	d.ssh(t, d.replica, "systemctl start postgresql@15-main && mariadb -e 'START SLAVE'")
	d.wantReading(t, "mariadb-replica-1", "trouble", "recopy")
	d.wantReading(t, "postgresql-replica-1", "trouble", "recopy")
	d.operate(t, "recopy", "mariadb-replica", "postgresql-replica")
	d.wantRows(t)
}

func (d *databases) scale(t *testing.T) {
	before := d.text
	d.change(t, "mariadb-replica: {", "mariadb-replica: {replicas: 2, ", "postgresql-replica: {", "postgresql-replica: {replicas: 2, ")
	for _, machine := range d.status(t).hosting("mariadb-replica") {
		got := d.ssh(t, machine, "cd /; mariadb -BNe 'SELECT count(*) FROM shop_1.notes'; runuser -u postgres -- psql -Atc 'SELECT count(*) FROM notes' Shop-1")
		if got != strings.Repeat(fmt.Sprintln(d.rows), 2) {
			t.Errorf("%s counts %q rows", machine, got)
		}
	}
	d.text = before
	d.change(t)
	left := d.ssh(t, d.primary, `cd /; mariadb -BNe "SELECT User FROM mysql.user WHERE User LIKE 'replica%'"
		runuser -u postgres -- psql -Atc 'SELECT slot_name FROM pg_replication_slots'`)
	if left != "replica mariadb-replica-1\npostgresql_replica_1\n" {
		t.Errorf("the primaries keep accounts and slots for %q", left)
	}
}

func (d *databases) losePrimary(t *testing.T) {
	id := filepath.Base(filepath.Dir((&survivor{deployment: d.deployment}).glob(t, "disks")[0]))
	must(t, local.New(local.Options{Home: filepath.Join(d.home, "local"), Cache: t.TempDir()}).Destroy(t.Context(), id, d.primary))

	// Empty successors must not be copied over the only data that is left.
	if said, err := d.tryChange(t); err == nil || strings.Count(said, "may be its only copy") < 2 {
		t.Fatalf("with new primaries, up ends with %v:\n%s", err, tail(said))
	}
	d.promote(t)
	d.addRow(t)
	d.wantRows(t)
}
