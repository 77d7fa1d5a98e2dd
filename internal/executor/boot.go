package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/sshlink"
	"github.com/lipari-deploy/lipari/internal/target"
)

func (e *execution) boot(ctx context.Context) error {
	m := e.machine(e.step.Machine)
	if e.Targets[m.Target].Cloud && m.Address == "" && m.OneTimeKey == nil {
		private, public, err := sshlink.NewKey()
		if err != nil {
			return err
		}
		m.OneTimeKey = &inventory.KeyPair{Private: string(private), Public: public}
		e.recordMachine(m)
	}
	made, err := e.order(ctx, m)
	if err != nil {
		return err
	}
	if m.Address != made.Address && !m.Booted() {
		m.Address, m.Image, m.User, m.HostKey, m.NextHostKey = made.Address, made.Image, made.User, made.HostKey, ""
	}
	m.PublicAddress = made.PublicAddress
	e.recordMachine(m)
	if _, err := e.connect(ctx, m.Name); err != nil || m.OneTimeKey == nil {
		return err
	}
	return e.replaceHostKey(ctx, m)
}

// recordMachine stores a machine as it is now.
func (e *execution) recordMachine(m *inventory.Machine) {
	stored := *m
	e.locked(func() {
		records := []inventory.Record{&stored}
		if e.inv.Machines[m.Name].PublicAddress != m.PublicAddress {
			records = append(records, e.forgetEndpoints(m.Name)...)
		}
		e.inv.Machines[m.Name] = &stored
		e.Journal.Put(records...)
	})
}

// order boots the machine in its zone, or else in each other one that has its offer.
func (e *execution) order(ctx context.Context, m *inventory.Machine) (made launcher.Machine, err error) {
	layers, err := e.layersOf(m)
	if err != nil {
		return made, err
	}
	untried := slices.DeleteFunc(slices.Clone(m.Zones), func(zone string) bool { return zone == m.Zone })
	for {
		err = e.call(ctx, m.Target, bootTimeout, func(ctx context.Context, t *target.Target) error {
			order := m.Order(e.Credentials.Deployment)
			order.AuthorizedKey, order.Group, order.Layers = e.Credentials.AuthorizedKey, e.groupOf(m), layers
			err := t.Agents.Enrol(ctx, e.Credentials, m, &order)
			if err == nil {
				made, err = t.Provider.Boot(ctx, order, e.waiting)
			}
			return err
		})
		// A machine that exists has its disks in one zone.
		if !errors.As(err, new(*launcher.NoCapacity)) || m.Address != "" {
			return made, err
		}
		// A policy was verified with the machine in this zone.
		if d := e.Renderer.Layout.Topology.Design; len(untried) == 0 || d.Survive.Loss == "zone" || d.Policy != nil {
			m.Unavailable = true
			e.recordMachine(m)
			return made, fmt.Errorf("%w; the next \"lipari up\" solves again without %s, and shows the new price", err, m.Offer)
		}
		m.Zone, untried = untried[0], untried[1:]
		e.recordMachine(m)
		e.waiting(fmt.Sprintf("%v; trying zone %s instead", err, m.Zone))
	}
}

func (e *execution) layersOf(m *inventory.Machine) (layers []launcher.Layer, err error) {
	if e.Targets[m.Target].Cache == nil {
		return nil, nil
	}
	e.locked(func() {
		if e.layers == nil {
			e.layers, err = e.Renderer.Layers()
		}
		layers = e.layers[m.Name]
	})
	return layers, err
}

func (e *execution) groupOf(m *inventory.Machine) (name string) {
	e.locked(func() {
		if f := e.inv.Firewalls[m.Target]; f != nil {
			for _, group := range f.Groups {
				if slices.Contains(group.Machines, m.Name) {
					name = group.Name
				}
			}
		}
	})
	return name
}

const (
	makeHostKey = `set -eu
key=/etc/ssh/lipari_next_host_key
if ! ssh-keygen -y -f /etc/ssh/ssh_host_ed25519_key | grep -qF "$PLANTED"; then
	echo "key=$(ssh-keygen -y -f /etc/ssh/ssh_host_ed25519_key | cut -d ' ' -f 1,2)" >>"$LIPARI_OUTPUT"
	exit
fi
if [ ! -s "$key.pub" ]; then
	rm -f "$key"
	ssh-keygen -q -t ed25519 -N '' -C '' -f "$key"
	sync
fi
echo "key=$(cut -d ' ' -f 1,2 "$key.pub")" >>"$LIPARI_OUTPUT"
`
	useHostKey = `set -eu
for part in '' .pub; do
	if [ -e "/etc/ssh/lipari_next_host_key$part" ]; then
		mv "/etc/ssh/lipari_next_host_key$part" "/etc/ssh/ssh_host_ed25519_key$part"
	fi
done
sync
systemctl try-reload-or-restart ssh.service
`
)

// replaceHostKey retires the key that travelled in the machine's user data. The new one is made on
// the machine and recorded before it is used, so that a crash at any point leaves a known key.
func (e *execution) replaceHostKey(ctx context.Context, m *inventory.Machine) error {
	env := map[string]string{"PLANTED": strings.Fields(m.OneTimeKey.Public)[1]}
	run := func(text string, outputs ...string) (map[string]string, error) {
		return e.complete(ctx, m.Name, target.Job{Outputs: outputs, Task: agent.Task{
			Timeout: time.Minute, Actions: []agent.Action{{Run: &agent.Script{Name: "the change of host key", Text: text, Env: env}}},
		}})
	}
	made, err := run(makeHostKey, "key")
	if err != nil {
		return err
	}
	m.NextHostKey = made["key"]
	e.recordMachine(m)
	if _, err := run(useHostKey); err != nil {
		return err
	}
	m.HostKey, m.NextHostKey, m.OneTimeKey = m.NextHostKey, "", nil
	e.recordMachine(m)
	return nil
}
