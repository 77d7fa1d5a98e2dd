//go:build linux

package aws

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

func TestWordPressServesWithNoPortOpenButItsOwn(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("deploys a second site; set LIPARI_TEST_FULL=1")
	}
	c := newCloud(t)
	c.set(func() { c.hourly = map[string]string{nativeType: "0.1"} })
	rig.Follow(t, servers)
	l := rig.NewLipari(t, "blog")
	l.Env = append(l.Env, "LIPARI_XMPP_LISTEN=0.0.0.0", "LIPARI_XMPP_ADDRESS="+rig.AdminAddress)
	l.Blog(t, "{aws: {region: "+region+", transport: xmpp}}")
	l.Up(t)
	l.CheckWordPress(t)

	if rules, want := look(t).rules(onlyInstance(t)), []launcher.Rule{{First: 80, Last: 80, FromRange: "0.0.0.0/0"}}; !slices.Equal(rules, want) {
		t.Errorf("the firewall lets in %+v, want %+v", rules, want)
	}
	if out, err := l.Try(t, "ssh", "blog", "m1", "--", "true"); err == nil || !strings.Contains(out, "admin_from") {
		t.Errorf("ssh should say how to open its port: %v\n%s", err, out)
	}
	l.CheckNothingToDo(t)
	l.Down(t)
	wantNothingLeft(t)
}
