//go:build linux

package hosts

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/systemssh/ownhost"
	"github.com/lipari-deploy/lipari/internal/target"
)

// packages relies on jq needing libjq1, which needs libonig5.
func (s site) packages(t *testing.T) {
	const apt = "DEBIAN_FRONTEND=noninteractive apt-get -qq --no-install-recommends "
	s.jump.Run(t, apt+"install cron nano && echo '# mine' >>/etc/nanorc && dpkg --remove nano")
	p := provider(t.TempDir(), "jump")
	machine, err := claim(t, p, "tools", "jump")
	must(t, err)
	session, err := ownhost.Agents(p).Connect(t.Context(), target.Credentials{},
		&inventory.Machine{Offer: "jump", User: machine.User, Architecture: runtime.GOARCH}, nil)
	must(t, err)
	result, err := session.Perform(t.Context(), target.Job{Task: agent.Task{Key: "only", Actions: []agent.Action{
		{Packages: &agent.Packages{Install: []string{"cron", "nano", "libjq1", "tree"}}},
		{Service: &agent.Service{Unit: "cron", State: agent.Stopped}},
		{Packages: &agent.Packages{Remove: []string{"cron"}}},
	}}}, nil)
	must(t, err)
	must(t, session.Close())
	if result.Error != "" {
		t.Fatal(result.Error)
	}
	s.jump.Run(t, apt+"install jq")

	must(t, p.Release(t.Context(), "tools"))
	got := strings.Fields(s.jump.Run(t, `dpkg-query --show --showformat='${Package}=${db:Status-Abbrev}\n' cron jq libjq1 libonig5 nano tree || :`))
	if want := []string{"cron=ii", "jq=ii", "libjq1=ii", "libonig5=ii", "nano=rc"}; !slices.Equal(got, want) {
		t.Errorf("the packages are %q; want %q", got, want)
	}
	s.jump.Run(t, "grep -q mine /etc/nanorc && systemctl is-enabled cron && systemctl is-active cron")
}
