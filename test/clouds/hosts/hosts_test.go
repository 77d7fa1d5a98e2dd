//go:build linux

// Package hosts tests the target of the user's own hosts, on guests with OpenSSH and sudo.
package hosts

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/hosts"
	"github.com/lipari-deploy/lipari/internal/providertest"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// A site has a jump host, a host that takes logins only from there, and one that takes them from anywhere.
type site struct{ jump, inner, outer *rig.Guest }

// TestOwnHosts shares its guests, since each part leaves them as it found them.
func TestOwnHosts(t *testing.T) {
	s := site{
		jump:  rig.BootHost(t, "jump", "203.0.113.1", false),
		outer: rig.BootHost(t, "outer", "203.0.113.2", false),
		inner: rig.BootHost(t, "inner", "192.168.7.3", false),
	}
	s.inner.Run(t, "echo 'AllowUsers admin@203.0.113.1' >/etc/ssh/sshd_config.d/jump.conf && systemctl restart ssh")
	if output, err := exec.Command("ssh", "-o", "BatchMode=yes", "inner", "true").CombinedOutput(); err == nil {
		t.Fatalf("the inner host can be entered without its jump host: %s", output)
	}
	rig.AddSSHConfig(t, "Host inner\n  ProxyJump jump")
	t.Run("the provider conforms", s.conforms)
	t.Run("each refusal has its own message", s.refusals)
	t.Run("a host serves one deployment at a time", s.taken)
	t.Run("an unreachable host is remembered until it can be handed back", s.unreachable)
	t.Run("only the packages that Lipari added are removed", s.packages)
	t.Run("cloud-init is awaited, and its errors are shown", s.cloudInit)
	t.Run("WordPress serves behind a jump host, and down leaves the hosts as they were", s.blog)
}

func provider(home string, destinations ...string) *hosts.Provider {
	options := hosts.Options{Register: hosts.Folder(home)}
	for _, destination := range destinations {
		options.Hosts = append(options.Hosts, hosts.Host{SSH: destination})
	}
	return hosts.New(options)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Errorf("got %v; want an error with %q", err, parts)
	}
}

func (s site) conforms(t *testing.T) {
	home := t.TempDir()
	providertest.Run(t, providertest.Subject{
		Live: true,
		New:  func(*testing.T) launcher.Provider { return provider(home, "inner", "outer", "jump") },
		Remains: func(t *testing.T, deployment string) (claims []string) {
			for _, guest := range []*rig.Guest{s.jump, s.inner, s.outer} {
				if owner := guest.Run(t, "cat /var/lib/lipari-host*/owner || :"); strings.HasPrefix(owner, deployment) {
					claims = append(claims, owner)
				}
			}
			return claims
		},
	})
}

func claim(t *testing.T, p *hosts.Provider, deployment, destination string) (launcher.Machine, error) {
	return p.Boot(t.Context(), launcher.Order{Deployment: deployment, Name: "m1", Offer: destination}, func(string) {})
}

func (s site) taken(t *testing.T) {
	first, second := provider(t.TempDir(), "outer"), provider(t.TempDir(), "outer")
	_, err := claim(t, first, "first", "outer")
	must(t, err)
	wantError(t, second.Admit(t.Context(), []launcher.Order{{Deployment: "second", Name: "m1", Offer: "outer"}}), "outer", "id first")
	_, err = claim(t, second, "second", "outer")
	wantError(t, err, "outer", "id first", "tenancy.sh hand-back")
	must(t, second.Release(t.Context(), "second"))

	s.outer.Run(t, "grep -q first /var/lib/lipari-host/owner && sh /var/lib/lipari-host/tenancy.sh hand-back")
	if machines, err := first.List(t.Context(), "first"); err != nil || len(machines) > 0 {
		t.Errorf("a host that was handed back by hand is listed as %v (%v)", machines, err)
	}
}

func (s site) unreachable(t *testing.T) {
	p := provider(t.TempDir(), "inner")
	_, err := claim(t, p, "blog", "inner")
	must(t, err)
	s.inner.Run(t, "systemctl stop ssh")
	if machines, err := p.List(t.Context(), "blog"); err != nil || len(machines) != 1 || machines[0].Running {
		t.Errorf("the host is listed as %+v (%v)", machines, err)
	}
	_, err = p.Offers(t.Context())
	wantError(t, err, "cannot reach inner", "Connection refused")
	wantError(t, p.Release(t.Context(), "blog"), "cannot reach inner", "gone for good")
	s.inner.Run(t, "systemctl start ssh")
	must(t, p.Release(t.Context(), "blog"))
	s.inner.Run(t, "test ! -e /var/lib/lipari-host")
}
