package cloudinit

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

func order(setup string) launcher.Order {
	return launcher.Order{
		Name: "no", AuthorizedKey: "ssh-ed25519 AAAA a: b # c\n", Setup: setup,
		OneTimeHostKey: launcher.KeyPair{Private: "first\nsecond\n", Public: "ssh-ed25519 BBBB"},
	}
}

func TestAnOrdersTextStaysText(t *testing.T) {
	const setup = "  echo '$x' \t\nruncmd:\n---\n- \"reboot\"\n\n"
	data, err := UserData(order(setup))
	if err != nil {
		t.Fatal(err)
	}
	var got document
	if err := yaml.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if got.Files[0].Content != setup || got.Users[0].Keys[0] != "ssh-ed25519 AAAA a: b # c" || got.HostKeys.Private != "first\nsecond\n" {
		t.Errorf("read back %+v", got)
	}
	// cloud-init reads YAML 1.1, in which a bare no is false.
	if !strings.HasPrefix(string(data), "#cloud-config\n") || strings.Contains(string(data), "hostname: no\n") {
		t.Errorf("cloud-init would misread\n%s", data)
	}
}

func TestUserDataThatCannotWorkIsRefused(t *testing.T) {
	for want, bad := range map[string]launcher.Order{"a cloud takes 16384": order(strings.Repeat("x", maxBytes)), "lacks": {Name: "m1"}} {
		if _, err := UserData(bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
