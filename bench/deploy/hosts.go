package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/sshlink"
)

const ansibleDeployment = "ansible"

// A group is one of an inventory.
type group struct {
	Hosts map[string]map[string]string `json:"hosts,omitempty"`
	Vars  map[string]string            `json:"vars,omitempty"`
}

func (b *bench) inventoryFile() string { return filepath.Join(b.scratch, "inventory.json") }

// bootHosts boots the plan's machines with nothing on them, writes an inventory with a group for
// each component, and returns the URL that the site will have.
func (b *bench) bootHosts(ctx context.Context, provider launcher.Provider, plan *report.Plan) (url string, err error) {
	catalog, err := knowledgebase.Load()
	if err != nil {
		return "", err
	}
	private, public, err := sshlink.NewKey()
	if err := errors.Join(err, provider.Prepare(ctx, ansibleDeployment)); err != nil {
		return "", err
	}
	inventory, knownHosts := map[string]group{}, ""
	for _, planned := range plan.Machines {
		order := launcher.Order{Deployment: ansibleDeployment, Name: planned.Name, Offer: planned.Offer, System: planned.System, AuthorizedKey: public}
		for _, instance := range planned.Instances {
			order.Features = append(order.Features, catalog.Component(instance.Component).Features...)
		}
		machine, err := provider.Boot(ctx, order, func(string) {})
		if err != nil {
			return "", err
		}
		door, err := provider.Expose(ctx, machine, 22)
		if err != nil {
			return "", err
		}
		host, port, _ := net.SplitHostPort(door)
		knownHosts += fmt.Sprintf("[%s]:%s %s\n", host, port, machine.HostKey)
		for _, instance := range planned.Instances {
			name := strings.ReplaceAll(instance.Component, "-", "_")
			if inventory[name].Hosts == nil {
				inventory[name] = group{Hosts: map[string]map[string]string{}}
			}
			inventory[name].Hosts[machine.Name] = map[string]string{"ansible_host": host, "ansible_port": port, "address": machine.Address}
		}
		if front := plan.PublicPorts[0]; front.Machine == machine.Name {
			if url, err = provider.Expose(ctx, machine, front.Port); err != nil {
				return "", err
			}
			url = "http://" + url
		}
	}
	key, known := filepath.Join(b.scratch, "key"), filepath.Join(b.scratch, "known_hosts")
	inventory["all"] = group{Vars: map[string]string{
		"ansible_user": "root", "ansible_ssh_private_key_file": key, "ansible_ssh_common_args": fmt.Sprintf(`-o 'UserKnownHostsFile=%q'`, known),
		"site_url": url, "secrets_folder": filepath.Join(b.scratch, "secrets"), "programs_folder": os.Getenv("LIPARI_PROGRAMS"),
	}}
	encoded, err := json.MarshalIndent(inventory, "", "  ")
	return url, errors.Join(err,
		os.WriteFile(key, private, 0o600), os.WriteFile(known, []byte(knownHosts), 0o600), os.WriteFile(b.inventoryFile(), encoded, 0o600))
}
