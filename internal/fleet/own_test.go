package fleet_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lipari-deploy/lipari/internal/prosody"
	"github.com/lipari-deploy/lipari/internal/secret"
)

// ownServer runs a Prosody as its administrator would set it up, with none of Lipari's additions. Only
// its certificate, port and first accounts are borrowed from a bundled one that never runs.
func ownServer(t *testing.T, password secret.Text) *prosody.Server {
	t.Helper()
	if err := prosody.Installed(); err != nil {
		t.Skip(err)
	}
	files, err := prosody.Open(t.Context(), t.TempDir(), prosody.Options{Domain: "own.localhost"})
	must(t, err)
	must(t, files.SetAccount(t.Context(), "lipari@own.localhost", password))
	must(t, files.SetAccount(t.Context(), "plain@own.localhost", password))
	folder := filepath.Dir(files.CAFile())
	config := filepath.Join(folder, "own.cfg.lua")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `run_as_root = true
data_path = "%s/data"
certificates = "%[1]s/data"
ssl = { certificate = "%[1]s/server.pem", key = "%[1]s/server.key" }
interfaces = { "127.0.0.1" }
c2s_ports = { %d }
authentication = "internal_hashed"
modules_enabled = { "tls", "saslauth", "disco", "ping", "roster", "register", "admin_adhoc" }
modules_disabled = { "s2s", "s2s_auth_certs" }
admins = { "lipari@own.localhost" }
VirtualHost "own.localhost"
`, folder, files.Port()), 0o600))
	command := exec.Command("prosody", "-F", "--config", config)
	must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	eventually(t, "the server to listen", func() bool {
		conn, err := net.Dial("tcp", files.ClientAddress())
		return err == nil && conn.Close() == nil
	})
	return files
}

func TestTheUsersOwnServerGetsItsAccountsThroughItsAdministrator(t *testing.T) {
	password := secret.Generate(20)
	own := ownServer(t, password)
	r := newRig(t)
	r.Forward = nil
	must(t, os.WriteFile(filepath.Join(r.Home, "password"), []byte(password.Reveal()+"\r\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(r.Home, "agents.yaml"), fmt.Appendf(nil,
		"\ufeffjid: Lipari@own.localhost\r\npassword_file: password\r\nserver: %s\r\nca_file: %s\r\nprograms_url: https://localhost/lipari/\r\n",
		own.ClientAddress(), own.CAFile()), 0o600))
	r.revokeOneOfTwo(t)
	invitation, err := r.Enrol(patient(t), "m3", program, nil)
	if err != nil || invitation.URL != "https://localhost/lipari/lipari-agent-linux-arm64" || prosody.Exists(r.Home) {
		t.Errorf("got the URL %q and the error %v, or the bundled server was set up", invitation.URL, err)
	}

	t.Setenv("LIPARI_AGENTS_JID", "plain@own.localhost")
	refused(t, r.Revoke(patient(t), "m3"), "agents obey lipari@own.localhost")
	_, err = newProcess(r.Home, "other", r.Secret).Enrol(patient(t), "m1", program, nil)
	refused(t, err, "an administrator")
	t.Setenv("LIPARI_AGENTS_CA_FILE", newRig(t).server(t).CAFile())
	_, err = newProcess(r.Home, "other", r.Secret).Enrol(patient(t), "m1", program, nil)
	refused(t, err, "unknown authority")
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	const good = "jid: a@localhost\npassword: b\nprograms_url: http://localhost\n"
	for text, cause := range map[string]string{
		"jdi: a@localhost": "agents.yaml:1:1",
		"jid: localhost":   "jid must be an account",
		"jid: a@localhost": "programs_url must be",
		"jid: a@localhost\nprograms_url: http://localhost": "password or password_file",
		good + "server: localhost:port":                    "is not HOST or HOST:PORT",
		good + "ca_file: agents.yaml":                      "holds no certificate",
	} {
		r := newProcess(t.TempDir(), "trial", secret.Generate(20))
		must(t, os.WriteFile(filepath.Join(r.Home, "agents.yaml"), []byte(text), 0o600))
		_, err := r.Enrol(t.Context(), "m1", program, nil)
		refused(t, err, cause)
	}
}
