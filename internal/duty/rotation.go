package duty

import (
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/render"
)

// rotation runs logrotate wherever a component writes log files. Its packages bring the settings.
func rotation(r *render.Renderer, m *inventory.Machine) (*Duty, error) {
	if !slices.ContainsFunc(r.Layout.On(m.Name), func(i *inventory.Instance) bool { return len(r.Layout.Service(i).Component.Logs.Files) > 0 }) {
		return nil, nil
	}
	const timer = "logrotate.timer"
	return &Duty{Name: "rotation", Subject: "the rotation of logs", Last: true, Work: render.Work{Task: agent.Task{
		Actions: []agent.Action{{Packages: &agent.Packages{Install: []string{"logrotate"}}}, {Service: &agent.Service{Unit: timer, State: agent.Running}}},
		Checks:  []agent.Check{{Unit: timer}}, Timeout: 10 * time.Minute,
	}}}, nil
}
