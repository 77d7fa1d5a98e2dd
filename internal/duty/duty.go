// Package duty makes the tasks that a design asks of a machine, apart from any instance on it. Each
// is planned, recorded, checked for drift and undone as a state is.
package duty

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/render"
)

// A Duty is one such task.
type Duty struct {
	// Name is unique on a machine, and is stored. Subject says what it sets up, to follow "set up".
	Name, Subject string
	// Last has it wait for all other steps on its machine. Otherwise it waits only for the machine,
	// and for the sources that its work awaits.
	Last bool
	// After names further steps to wait for, if the plan has them. A duty must be of an earlier machine.
	After []render.Source
	// Work needs no Files or Digest. Its Undo runs when the duty is no longer wanted, or a host is handed back.
	render.Work
}

// makers each return a machine's duty of one kind, or nil if it has none.
var makers = []func(*render.Renderer, *inventory.Machine) (*Duty, error){
	colleagues,
	backups,
	updates,
	rotation,
}

// Of returns the duties of one of the layout's machines.
func Of(r *render.Renderer, m *inventory.Machine) ([]*Duty, error) {
	if m.Managed {
		return nil, nil
	}
	var duties []*Duty
	for _, maker := range makers {
		d, err := maker(r, m)
		if err == nil && d != nil {
			duties, err = append(duties, d), d.Seal()
			d.Undo.Secrets = d.Task.Secrets
		}
		if err != nil {
			return nil, fmt.Errorf("cannot work out what %s needs: %w", m.Name, err)
		}
	}
	return duties, nil
}

// Source is the step that sets up a machine's duty.
func Source(machine, name string) render.Source { return render.Source("duty " + machine + " " + name) }

// Record is what the inventory holds of a duty before its task has run.
func (d *Duty) Record(machine string) *inventory.Duty {
	return &inventory.Duty{Machine: machine, Name: d.Name, Subject: d.Subject}
}
