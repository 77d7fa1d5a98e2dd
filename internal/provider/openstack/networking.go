package openstack

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/routers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/networks"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"
	"github.com/gophercloud/gophercloud/v2/pagination"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
	"github.com/lipari-deploy/lipari/internal/systemssh"
)

// The ways to reach machines.
const (
	byFloating = "floating"
	byProvider = "provider"
	byJump     = "jump"
)

// networking says where machines are attached and how they are reached.
type networking struct {
	access string
	// network is the id of one to reuse, or empty if the deployment gets its own.
	network string
	// external is the id of the one that gives floating addresses, or empty if none does.
	external string
}

type network struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Project     string   `json:"project_id"`
	Subnets     []string `json:"subnets"`
	Shared      bool     `json:"shared"`
	External    bool     `json:"router:external"`
}

// A survey is the networks that a project sees.
type survey struct {
	// attachable ones take the project's ports.
	attachable, external []network
	// gateway returns the id of the external network to which a network is routed, if that is known.
	gateway func(network string) (string, error)
}

func (p *Provider) findNetworking(ctx context.Context, session *api.Session) (networking, error) {
	return p.networking.Get(func() (networking, error) {
		all, err := api.All(ctx, networks.List(session.Network, nil), func(page pagination.Page) (list []network, err error) {
			err = networks.ExtractNetworksInto(page, &list)
			return list, err
		}, nil)
		if err != nil {
			return networking{}, err
		}
		s := sortNetworks(all, session.Project)
		s.gateway = func(id string) (string, error) { return gatewayOf(ctx, session, id) }
		return s.decide(p.options)
	})
}

// sortNetworks leaves out the networks of deployments, which go when those do.
func sortNetworks(all []network, project string) survey {
	var s survey
	slices.SortFunc(all, func(a, b network) int { return strings.Compare(a.Name+" "+a.ID, b.Name+" "+b.ID) })
	for _, n := range all {
		if n.External {
			s.external = append(s.external, n)
		}
		if (n.Shared || n.Project == project) && len(n.Subnets) > 0 && !strings.HasPrefix(n.Description, markPrefix) {
			s.attachable = append(s.attachable, n)
		}
	}
	return s
}

func gatewayOf(ctx context.Context, session *api.Session, network string) (string, error) {
	links, err := api.All(ctx, ports.List(session.Network, ports.ListOpts{NetworkID: network}), ports.ExtractPorts, isRouterInterface)
	if err != nil {
		return "", err
	}
	for _, link := range links {
		router, err := routers.Get(ctx, session.Network, link.DeviceID).Extract()
		if api.Gone(err) != nil {
			return "", err
		} else if err == nil && router.GatewayInfo.NetworkID != "" {
			return router.GatewayInfo.NetworkID, nil
		}
	}
	return "", nil
}

// isRouterInterface knows the owners for plain, distributed and highly available routers.
func isRouterInterface(p ports.Port) bool {
	return slices.Contains([]string{
		"network:router_interface", "network:router_interface_distributed", "network:ha_router_replicated_interface",
	}, p.DeviceOwner)
}

func (s survey) decide(o Options) (l networking, err error) {
	var reused network
	var gateway string
	access := statedAccess(o)
	if o.Network != "" || access == byProvider || access == byJump {
		if reused, err = s.chooseNetwork(o.Network, access); err != nil {
			return l, err
		}
		if access != byProvider && !reused.External {
			if gateway, err = s.gateway(reused.ID); err != nil {
				return l, err
			}
		}
	}
	if access == "" {
		if access, err = s.guessAccess(reused, gateway); err != nil {
			return l, err
		}
	}
	if err := checkAccess(access, o.JumpHost); err != nil {
		return l, err
	}
	l = networking{access: access, network: reused.ID}
	switch {
	case access == byProvider, access == byJump && o.ExternalNetwork == "" && gateway == "":
	case o.ExternalNetwork == "" && gateway != "":
		l.external = gateway
	default:
		external, err := pick(s.external, o.ExternalNetwork, "external_network", "external network", "should give the floating addresses")
		l.external = external.ID
		return l, err
	}
	return l, nil
}

func statedAccess(o Options) string {
	switch {
	case o.Access != "":
		return o.Access
	case o.JumpHost != "":
		return byJump
	case o.ExternalNetwork != "":
		return byFloating
	}
	return ""
}

// chooseNetwork looks for a provider network among the shared ones, if there are any.
func (s survey) chooseNetwork(wanted, access string) (network, error) {
	candidates := s.attachable
	if shared := s.shared(); wanted == "" && access == byProvider && len(shared) > 0 {
		candidates = shared
	}
	return pick(candidates, wanted, "network", "network", "should the machines be on")
}

func (s survey) shared() []network {
	return slices.DeleteFunc(slices.Clone(s.attachable), func(n network) bool { return !n.Shared })
}

func (s survey) guessAccess(reused network, gateway string) (string, error) {
	switch {
	case reused.External:
		return byProvider, nil
	case gateway != "", reused.ID == "" && len(s.external) > 0 && len(s.shared()) == 0:
		return byFloating, nil
	}
	choices := []string{byProvider, byJump}
	if len(s.external) > 0 {
		choices = slices.Insert(choices, 0, byFloating)
	}
	return "", &launcher.Unclear{
		Setting: "access", Question: "How should the machines be reached?", Choices: choices,
		Help: "floating: each gets a floating address. provider: they are on a network that this host reaches directly. " +
			"jump: through a host that you can already reach with ssh.",
	}
}

func checkAccess(access, jumpHost string) error {
	switch {
	case access != byFloating && access != byProvider && access != byJump:
		return fmt.Errorf("access is %q, and must be floating, provider or jump", access)
	case access != byJump && jumpHost != "":
		return fmt.Errorf("jump_host is of no use with access %q; remove one of the two", access)
	case access != byJump:
		return nil
	case jumpHost == "":
		return &launcher.Unclear{
			Setting: "jump_host", Question: "Which host leads to the machines?",
			Help: "Give it as you would to ssh, such as admin@bastion.example.org.",
		}
	}
	return systemssh.CheckDestination(jumpHost)
}

// pick returns the network that is wanted, or the only one.
func pick(candidates []network, wanted, setting, kind, purpose string) (network, error) {
	if len(candidates) == 0 {
		return network{}, fmt.Errorf("the project sees no %s that it can use; choose another access, or ask the cloud's operator for one", kind)
	}
	matches := slices.DeleteFunc(slices.Clone(candidates), func(n network) bool { return wanted != "" && n.ID != wanted && n.Name != wanted })
	if len(matches) == 1 {
		return matches[0], nil
	}
	question := fmt.Sprintf("Which %s %s?", kind, purpose)
	if len(matches) == 0 {
		matches, question = candidates, fmt.Sprintf("There is no usable %s %q. %s", kind, wanted, question)
	}
	choices := labels(matches, func(n network) (string, string) { return n.Name, n.ID })
	return network{}, &launcher.Unclear{Setting: setting, Question: question, Choices: choices}
}

// labels returns the name of each item, or its id where the name does not tell it from the others.
func labels[T any](items []T, identify func(T) (name, id string)) []string {
	uses := map[string]int{"": 1}
	for _, item := range items {
		name, _ := identify(item)
		uses[name]++
	}
	list := make([]string, len(items))
	for i, item := range items {
		name, id := identify(item)
		if list[i] = name; uses[name] > 1 {
			list[i] = id
		}
	}
	return list
}
