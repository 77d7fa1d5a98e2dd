package duty

import (
	_ "embed"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/render"
)

//go:embed accounts.sh
var accountsScript string

const sudoers = "/etc/sudoers.d/lipari-colleagues"

// colleagues gives each an account with sudo. Those who are no longer listed lose theirs first, so
// that no later failure keeps them in.
func colleagues(r *render.Renderer, _ *inventory.Machine) (*Duty, error) {
	people := r.Layout.Topology.Design.Colleagues
	if len(people) == 0 {
		return nil, nil
	}
	var names []string
	var keys []agent.Action
	for _, person := range people {
		names = append(names, person.Name)
		keys = append(keys, agent.Action{File: &agent.File{
			Path: "/home/" + person.Name + "/.ssh/authorized_keys", Content: []byte(strings.Join(person.Keys, "\n") + "\n"),
			Permissions: agent.Permissions{Mode: 0o600, Owner: person.Name},
		}})
	}
	accounts := func(do string, names []string) *agent.Script {
		return &agent.Script{Name: "accounts.sh", Text: accountsScript, Env: map[string]string{"DO": do, "NAMES": strings.Join(names, " ")}}
	}
	actions := append([]agent.Action{{Run: accounts("set", names)}}, keys...)
	actions = append(actions,
		agent.Action{Packages: &agent.Packages{Install: []string{"sudo"}}},
		agent.Action{File: &agent.File{
			Path: sudoers, Content: []byte("%lipari-colleagues ALL=(ALL) NOPASSWD:ALL\n"), Permissions: agent.Permissions{Mode: 0o440},
		}})
	return &Duty{Name: "colleagues", Subject: "the colleagues' accounts", Work: render.Work{
		Task: agent.Task{Actions: actions, Checks: []agent.Check{{Run: accounts("check", names)}}, Timeout: 10 * time.Minute},
		Undo: agent.Task{
			Actions: []agent.Action{{File: &agent.File{Path: sudoers, Absent: true}}, {Run: accounts("set", nil)}}, Timeout: 2 * time.Minute,
		},
	}}, nil
}
