package prosody_test

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/prosody"
	"github.com/lipari-deploy/lipari/internal/secret"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want one with %q", err, cause)
	}
}

func open(t *testing.T, home string) *prosody.Server {
	t.Helper()
	server, err := prosody.Open(t.Context(), home, prosody.Options{})
	must(t, err)
	return server
}

func hold(t *testing.T, server *prosody.Server) func() error {
	t.Helper()
	if err := prosody.Installed(); err != nil {
		t.Skip(err)
	}
	release, err := server.Hold(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = release() })
	return release
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestTwoHomesWithAwkwardPathsServeOverVerifiedTLS(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"plain", "a \"b\" ]] \\ ;?%s é\n'*"} {
		server := open(t, filepath.Join(t.TempDir(), name))
		hold(t, server)
		path, err := server.Publish("greeting", []byte(name))
		must(t, err)
		roots, err := server.Roots()
		must(t, err)
		client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
		response, err := client.Get("https://" + server.WebAddress() + path)
		must(t, err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		log, _ := os.ReadFile(server.LogFile())
		if string(body) != name || strings.Contains(string(log), "error") {
			t.Errorf("got %q, want %q; the log:\n%s", body, name, log)
		}
	}
}

func TestTheServerRunsForAsLongAsItIsNeeded(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	first, second := open(t, home), open(t, home)
	releaseFirst := hold(t, first)
	id := first.Process()
	releaseSecond := hold(t, second)
	must(t, releaseFirst())
	if id == 0 || second.Process() != id || first.Port() != second.Port() {
		t.Fatalf("two holders have the servers %d and %d", id, second.Process())
	}
	must(t, syscall.Kill(id, syscall.SIGKILL))
	eventually(t, "a new server", func() bool { return second.Process() != id && second.Process() != 0 })
	must(t, second.Pin("blog"))
	must(t, releaseSecond())
	if first.Process() == 0 {
		t.Error("a pinned server stopped")
	}
	must(t, first.Unpin("blog"))
	if first.Process() != 0 {
		t.Error("a server that nothing needs still runs")
	}
}

func TestAServerEndsWithItsHome(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	server := open(t, home)
	must(t, server.Pin("blog"))
	must(t, hold(t, server)())
	must(t, os.RemoveAll(home))
	eventually(t, "the server to end", func() bool {
		conn, err := net.Dial("tcp", server.ClientAddress())
		return err != nil || conn.Close() != nil
	})
}

func TestATakenPortIsNamed(t *testing.T) {
	if err := prosody.Installed(); err != nil {
		t.Skip(err)
	}
	server := open(t, t.TempDir())
	other, err := net.Listen("tcp", server.ClientAddress())
	must(t, err)
	defer other.Close()
	_, err = server.Hold(t.Context())
	refused(t, err, server.ClientAddress())
}

func TestWithoutProsodyTheErrorSaysHowToInstallIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := open(t, t.TempDir()).Hold(t.Context())
	refused(t, err, "apt install prosody")
}

func TestBadSettingsAndNamesAreRefused(t *testing.T) {
	home := t.TempDir()
	server := open(t, home)
	for cause, options := range map[string]prosody.Options{
		"is not a domain":   {Domain: `x" os.exit() "`},
		"cannot become":     {Domain: "other.localhost"},
		"with no port, or":  {Listen: "127.0.0.1:5222"},
		"is not an address": {Address: "two words"},
	} {
		_, err := prosody.Open(t.Context(), home, options)
		refused(t, err, cause)
	}
	for _, user := range []string{"", "../up", "Capital", "a b", strings.Repeat("a", 300)} {
		refused(t, server.SetAccount(t.Context(), user+"@"+server.Domain(), secret.Generate(8)), "is not a user name")
	}
	refused(t, server.SetAccount(t.Context(), "user@other.localhost", secret.Generate(8)), "is not an address in")
}
