package openstack

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/groups"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/rules"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

// Secure implements launcher.Provider. It also makes the deployment's network, if that is its own.
// Rules for outgoing traffic stay as the cloud sets them.
func (p *Provider) Secure(ctx context.Context, id string, wanted []launcher.Group) error {
	return p.within(ctx, id, "set the firewall", func(d deployment) error {
		existing, err := d.groups(ctx, "")
		if err != nil {
			return err
		}
		kept := map[string]groups.SecGroup{}
		for _, group := range wanted {
			if kept[group.Name], err = d.ensureGroup(ctx, group.Name, existing); err != nil {
				return err
			}
		}
		// What is wanted is opened before the rest is closed, so that no allowed connection breaks.
		var stale []string
		for _, group := range wanted {
			extra, err := d.addRules(ctx, group, kept)
			if err != nil {
				return err
			}
			stale = append(stale, extra...)
		}
		if err := d.moveMachines(ctx, wanted, kept); err != nil {
			return err
		}
		if err := d.prune(ctx, stale, existing, kept); err != nil || len(wanted) == 0 {
			return err
		}
		_, err = p.ensureNetwork(ctx, d)
		return err
	})
}

func (d deployment) ensureGroup(ctx context.Context, name string, existing []groups.SecGroup) (groups.SecGroup, error) {
	if i := slices.IndexFunc(existing, func(g groups.SecGroup) bool { return g.Name == d.name(name) }); i >= 0 {
		return existing[i], nil
	}
	return api.Unique[groups.SecGroup]{
		Find: func() ([]groups.SecGroup, error) { return d.groups(ctx, name) },
		Create: func() (*groups.SecGroup, error) {
			return groups.Create(ctx, d.Network, groups.CreateOpts{Name: d.name(name), Description: d.mark()}).Extract()
		},
		ID:     func(g groups.SecGroup) string { return g.ID },
		Remove: func(id string) error { return d.removeGroup(ctx, id) },
	}.Make(ctx)
}

func (d deployment) removeGroup(ctx context.Context, id string) error {
	return api.Gone(groups.Delete(ctx, d.Network, id).Err)
}

// addRules makes the rules that a group lacks, and returns the ids of those that it should not have.
func (d deployment) addRules(ctx context.Context, group launcher.Group, kept map[string]groups.SecGroup) ([]string, error) {
	wanted, present := map[rules.CreateOpts]bool{}, map[rules.CreateOpts]bool{}
	for _, rule := range kept[group.Name].Rules {
		present[requestFor(rule)] = true
	}
	for _, rule := range group.Rules {
		request, err := ruleRequest(rule, kept[group.Name].ID, kept[rule.FromGroup].ID)
		if err != nil {
			return nil, fmt.Errorf("group %s: %w", group.Name, err)
		}
		if !present[request] && !wanted[request] {
			err = api.Repeat(ctx, func() error { return rules.Create(ctx, d.Network, request).Err })
		}
		if err != nil && !api.Says(err, "SecurityGroupRuleExists") {
			return nil, err
		}
		wanted[request] = true
	}
	var stale []string
	for _, rule := range kept[group.Name].Rules {
		if rule.Direction == string(rules.DirIngress) && !wanted[requestFor(rule)] {
			stale = append(stale, rule.ID)
		}
	}
	return stale, nil
}

const lastPort = 65535

func ruleRequest(rule launcher.Rule, group, sourceGroup string) (rules.CreateOpts, error) {
	request := rules.CreateOpts{
		SecGroupID: group, Direction: rules.DirIngress, EtherType: rules.EtherType4, Protocol: rules.ProtocolTCP,
		PortRangeMin: rule.First, PortRangeMax: rule.Last, RemoteGroupID: sourceGroup,
	}
	// Neutron would take a missing port or source for "any".
	if rule.First < 1 || rule.Last < rule.First || rule.Last > lastPort {
		return request, fmt.Errorf("%d to %d is not a range of ports", rule.First, rule.Last)
	}
	if sourceGroup != "" {
		return request, nil
	}
	source, err := netip.ParsePrefix(rule.FromRange)
	if err != nil {
		return request, fmt.Errorf("the source %q is neither a group nor an address range", rule.FromGroup+rule.FromRange)
	}
	if request.RemoteIPPrefix = source.Masked().String(); source.Addr().Is6() {
		request.EtherType = rules.EtherType6
	}
	return request, nil
}

// requestFor returns the request that makes a rule. Neutron may store "every port" and "every
// address" as nothing.
func requestFor(rule rules.SecGroupRule) rules.CreateOpts {
	request := rules.CreateOpts{
		SecGroupID: rule.SecGroupID, Direction: rules.RuleDirection(rule.Direction), EtherType: rules.RuleEtherType(rule.EtherType),
		Protocol: rules.RuleProtocol(rule.Protocol), PortRangeMin: rule.PortRangeMin, PortRangeMax: rule.PortRangeMax,
		RemoteGroupID: rule.RemoteGroupID, RemoteIPPrefix: rule.RemoteIPPrefix, RemoteAddressGroupID: rule.RemoteAddressGroupID,
	}
	if rule.PortRangeMin == 0 && rule.PortRangeMax == 0 {
		request.PortRangeMin, request.PortRangeMax = 1, lastPort
	}
	if rule.RemoteGroupID+rule.RemoteIPPrefix+rule.RemoteAddressGroupID == "" {
		request.RemoteIPPrefix = map[rules.RuleEtherType]string{rules.EtherType4: "0.0.0.0/0", rules.EtherType6: "::/0"}[request.EtherType]
	}
	return request
}

// moveMachines leaves a machine that is in no group with none, which lets nothing in.
func (d deployment) moveMachines(ctx context.Context, wanted []launcher.Group, kept map[string]groups.SecGroup) error {
	groupsOf := map[string][]string{}
	for _, group := range wanted {
		for _, machine := range group.Machines {
			groupsOf[d.name(machine)] = append(groupsOf[d.name(machine)], kept[group.Name].ID)
		}
	}
	all, err := d.ports(ctx, "")
	if err != nil {
		return err
	}
	for _, port := range all {
		if err := d.setGroups(ctx, port, groupsOf[port.Name]); err != nil {
			return err
		}
	}
	return nil
}

func (d deployment) setGroups(ctx context.Context, port ports.Port, ids []string) error {
	ids = append([]string{}, ids...)
	slices.Sort(ids)
	if slices.Equal(ids, slices.Sorted(slices.Values(port.SecurityGroups))) {
		return nil
	}
	return api.Gone(ports.Update(ctx, d.Network, port.ID, ports.UpdateOpts{SecurityGroups: &ids}).Err)
}

func (d deployment) prune(ctx context.Context, staleRules []string, existing []groups.SecGroup, kept map[string]groups.SecGroup) error {
	for _, id := range staleRules {
		if err := api.Gone(rules.Delete(ctx, d.Network, id).Err); err != nil {
			return err
		}
	}
	inUse := map[string]bool{}
	for _, group := range kept {
		inUse[group.ID] = true
	}
	for _, group := range existing {
		if inUse[group.ID] {
			continue
		}
		if err := d.removeGroup(ctx, group.ID); err != nil {
			return err
		}
	}
	return nil
}
