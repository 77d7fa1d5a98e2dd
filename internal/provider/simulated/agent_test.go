package simulated

import (
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
)

func TestARehearsalSaysWhatBecomesOfPackages(t *testing.T) {
	for want, packages := range map[string]*agent.Packages{
		"installing curl, rsync": {Install: []string{"curl", "rsync"}},
		"removing curl":          {Remove: []string{"curl"}},
		"installing the updates": {Upgrade: true},
	} {
		if got, _ := describe(agent.Action{Packages: packages}); got != want {
			t.Errorf("it says %q, want %q", got, want)
		}
	}
}
