package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/provider/hosts"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/systemssh"
	"github.com/lipari-deploy/lipari/internal/systemssh/ownhost"
	"github.com/lipari-deploy/lipari/internal/target"
)

// hostsTarget returns the target of the user's own hosts.
func (a *Assistant) hostsTarget(settings design.Target) *target.Target {
	options := hosts.Options{Register: a.hostFiles(settings)}
	if a.options.Team != nil {
		options.Register = hostNotes{a, settings.ID()}
	}
	for _, host := range settings.Hosts {
		options.Hosts = append(options.Hosts, hosts.Host{SSH: host.SSH, Address: host.Address, Zone: host.Zone, Cents: host.Cents})
	}
	provider := hosts.New(options)
	return &target.Target{
		Kind: settings.Kind, Summary: "Machines that you already have, and reach with ssh.",
		Provider: provider, Agents: ownhost.Agents(provider),
		Shell: func(ctx context.Context, _ target.Credentials, m *inventory.Machine, command string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
			return systemssh.Shell(ctx, m.Offer, command, stdin, stdout, stderr)
		},
	}
}

// hostFiles is a target's own register, since each of a design's lists and releases only its own machines.
func (a *Assistant) hostFiles(settings design.Target) hosts.Folder {
	return hosts.Folder(filepath.Join(a.options.Home, settings.Kind, settings.ID()))
}

// hostNotes is that register in a team, where every controller needs it.
type hostNotes struct {
	*Assistant
	target string
}

func (n hostNotes) name(deployment, machine string) string {
	return "hosts/" + deployment + "/" + n.target + "/" + machine
}

func (n hostNotes) Records(ctx context.Context, deployment string) ([]hosts.Record, error) {
	s, err := n.store(ctx)
	if err != nil {
		return nil, err
	}
	notes, err := s.Notes(ctx, n.name(deployment, ""))
	records := make([]hosts.Record, len(notes))
	for i, note := range notes {
		err = cmp.Or(err, json.Unmarshal(note, &records[i]))
	}
	return records, err
}

func (n hostNotes) Put(ctx context.Context, r hosts.Record) error {
	note, _ := json.Marshal(r) // it holds only text
	return n.put(ctx, r, note)
}

func (n hostNotes) Forget(ctx context.Context, r hosts.Record) error { return n.put(ctx, r, nil) }

func (n hostNotes) put(ctx context.Context, r hosts.Record, note []byte) error {
	s, err := n.store(ctx)
	if err != nil {
		return err
	}
	return s.PutNote(ctx, n.name(r.Deployment, r.Name), note)
}

func (n hostNotes) ByHand(r hosts.Record) string {
	return fmt.Sprintf("have the database DELETE FROM notes WHERE name = '%s'", n.name(r.Deployment, r.Name))
}

// noteHosts puts a deployment's records of hosts where a team looks for them, in place of any from an earlier try.
func (a *Assistant) noteHosts(ctx context.Context, d *store.Deployment) error {
	for _, t := range d.Targets {
		if t.Kind != hostsKind {
			continue
		}
		notes := hostNotes{a, t.ID()}
		old, unnoted := notes.Records(ctx, d.ID)
		records, unread := a.hostFiles(t.Target).Records(ctx, d.ID)
		err := cmp.Or(unnoted, unread)
		for _, r := range old {
			err = cmp.Or(err, notes.Forget(ctx, r))
		}
		for _, r := range records {
			err = cmp.Or(err, notes.Put(ctx, r))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
