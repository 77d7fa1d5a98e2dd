//go:build linux

package aws

import (
	"bytes"
	"context"
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"go.yaml.in/yaml/v4"
	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

const (
	adminRange = rig.AdminAddress + "/32"
	target     = "{aws: {region: " + region + ", admin_from: [" + adminRange + "]}}"
)

// nativeType is one whose agent can run in the rig's guests.
var nativeType = map[string]string{"amd64": "m7i.large", "arm64": "m7g.large"}[runtime.GOARCH]

func TestWordPressServesDespiteFaultsAndAKill(t *testing.T) {
	c := newCloud(t, everyFault...)
	c.set(func() { c.lag, c.hourly = 4, map[string]string{nativeType: "0.1"} })
	fleet := rig.Follow(t, servers)
	l := rig.NewLipari(t, "blog")
	l.Blog(t, target)

	fullZone := killInSecondZone(t, c, l)
	launched := onlyInstance(t)
	if *launched.Placement.AvailabilityZone == fullZone {
		t.Errorf("the machine is in %s, which had no capacity", fullZone)
	}
	l.Up(t)
	if id := *onlyInstance(t).InstanceId; id != *launched.InstanceId {
		t.Errorf("%s was launched, but %s is used", *launched.InstanceId, id)
	}
	l.CheckWordPress(t)

	rules := look(t).rules(onlyInstance(t))
	slices.SortFunc(rules, func(a, b launcher.Rule) int { return a.First - b.First })
	if want := []launcher.Rule{{First: 22, Last: 22, FromRange: adminRange}, {First: 80, Last: 80, FromRange: "0.0.0.0/0"}}; !slices.Equal(rules, want) {
		t.Errorf("the firewall lets in %+v, want %+v", rules, want)
	}
	checkUserDataIsSpent(t, launched, fleet.Guest(t, *launched.InstanceId))
	l.CheckNothingToDo(t)
	l.Down(t)
	wantNothingLeft(t)
	t.Log(c.proxy.Injected())
}

// killInSecondZone runs up with no capacity in the first zone that it tries, and kills it when its
// next launch has taken effect but is neither answered nor visible. Then all zones have capacity.
func killInSecondZone(t *testing.T, c *cloud, l *rig.Lipari) (fullZone string) {
	t.Helper()
	ctx, kill := context.WithTimeout(t.Context(), 5*time.Minute)
	defer kill()
	c.set(func() {
		c.launched = kill
		c.full = func(zone string) bool {
			if fullZone == "" {
				fullZone = zone
			}
			return zone == fullZone
		}
	})
	output, err := l.Command(ctx, "up", l.File, "--yes").CombinedOutput()
	c.set(func() { c.full = func(string) bool { return false } })
	if err == nil || ctx.Err() == nil {
		t.Fatalf("up was not killed: %v\n%s", err, output)
	}
	if !bytes.Contains(output, []byte("to be had in zone "+fullZone)) {
		t.Errorf("up did not tell of the lack of capacity in %s:\n%s", fullZone, output)
	}
	return fullZone
}

// checkUserDataIsSpent fails unless the one secret in the user data is a key that opens nothing.
func checkUserDataIsSpent(t *testing.T, instance types.Instance, guest *rig.Guest) {
	t.Helper()
	data, err := userData(t.Context(), instance)
	must(t, err)
	var config struct {
		Users []struct{ Name string }
		Files []struct{ Content string } `yaml:"write_files"`
		Keys  struct {
			Private string `yaml:"ed25519_private"`
		} `yaml:"ssh_keys"`
	}
	must(t, yaml.Unmarshal(data, &config))
	if len(config.Files) > 0 || bytes.Count(data, []byte("-----BEGIN")) != 1 {
		t.Errorf("the user data holds more than one key:\n%s", data)
	}
	planted, err := ssh.ParsePrivateKey([]byte(config.Keys.Private))
	must(t, err)
	var shown ssh.PublicKey
	client, err := ssh.Dial("tcp", net.JoinHostPort(*instance.PublicIpAddress, "22"), &ssh.ClientConfig{
		User:              config.Users[0].Name,
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(planted)},
		HostKeyAlgorithms: []string{ssh.KeyAlgoED25519},
		HostKeyCallback:   func(_ string, _ net.Addr, key ssh.PublicKey) error { shown = key; return nil },
		Timeout:           time.Minute,
	})
	if err == nil {
		client.Close()
		t.Error("the planted key logs in")
	}
	if shown == nil || bytes.Equal(shown.Marshal(), planted.PublicKey().Marshal()) {
		t.Errorf("the machine shows the planted host key, or none: %v", err)
	}
	public := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(planted.PublicKey())))
	if keys := guest.Run(t, "for key in /etc/ssh/ssh_host_*_key; do ssh-keygen -y -f $key; done"); strings.Contains(keys, public) {
		t.Error("the planted key is still among the machine's host keys")
	}
}

func TestPlanSaysThatAPriceIsAnEstimate(t *testing.T) {
	newCloud(t)
	l := rig.NewLipari(t, "blog")
	l.Blog(t, target)
	plan := l.Run(t, "plan", l.File)
	t.Log(plan)
	if !strings.Contains(plan, "estimated") || !strings.Contains(plan, adminRange) {
		t.Error("the plan lacks the label, or the range that may reach SSH")
	}
	wantNothingLeft(t)
}
