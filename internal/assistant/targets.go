package assistant

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/firewall"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/aws"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/openstack"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
	"github.com/lipari-deploy/lipari/internal/target"
	"github.com/lipari-deploy/lipari/internal/units"
)

// The kinds of target.
const (
	localKind     = "local"
	hostsKind     = "hosts"
	awsKind       = "aws"
	openstackKind = "openstack"
	simulatedKind = "simulated"
)

// targetLifetime is how long a target is kept, with what it has learnt of offers and prices.
const targetLifetime = 5 * time.Minute

type cachedTarget struct {
	*target.Target
	made time.Time
}

// target returns the target with these settings. prices is the user's table for it, or nil.
func (a *Assistant) target(settings design.Target, prices map[string]int64) (*target.Target, error) {
	for _, t := range a.options.Targets {
		if t.Kind == settings.Kind && t.Custom == nil {
			return t, nil
		}
	}
	if !isCloud(settings.Kind) && settings.Kind != hostsKind {
		return a.newTarget(settings, prices)
	}
	settings.At = diag.Position{}
	key := fmt.Sprint(settings, prices)
	a.mu.Lock()
	cached, found := a.targets[key]
	a.mu.Unlock()
	if found && time.Since(cached.made) < targetLifetime {
		return cached.Target, nil
	}
	t, err := a.newTarget(settings, prices)
	if err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		maps.DeleteFunc(a.targets, func(_ string, old cachedTarget) bool { return time.Since(old.made) > targetLifetime })
		a.targets[key] = cachedTarget{t, time.Now()}
	}
	return t, err
}

func isCloud(kind string) bool {
	return kind == awsKind || kind == openstackKind || design.IsCustomKind(kind)
}

func (a *Assistant) newTarget(settings design.Target, prices map[string]int64) (*target.Target, error) {
	switch kind := settings.Kind; kind {
	case localKind:
		provider := local.New(local.Options{
			Home: filepath.Join(a.options.Home, kind), Cache: filepath.Join(a.options.Cache, kind), Mirror: settings.Mirror,
		})
		return &target.Target{
			Kind: kind, Summary: "Containers on this host, in a private network, at nominal prices.",
			Provider: provider, Agents: a.agents(settings, provider), Cache: provider, Volumes: provider, Addresses: provider,
		}, nil
	case hostsKind:
		return a.hostsTarget(settings), nil
	case awsKind, openstackKind:
		return a.cloudTarget(settings, prices), nil
	case simulatedKind:
		pace, err := strconv.ParseFloat(os.Getenv("LIPARI_SIMULATED_PACE"), 64)
		if err != nil {
			pace = 1
		}
		simulation := simulated.New(simulated.Options{
			Folder: filepath.Join(a.options.Home, kind, settings.Name), Offers: local.Offers(),
			Pace: pace, Fail: os.Getenv("LIPARI_SIMULATED_FAIL"),
		})
		return &target.Target{
			Kind: kind, Summary: "A rehearsal: the real plan runs on no machines, and nothing is deployed.",
			Simulated: true, Provider: simulation, Agents: simulation, Volumes: simulation,
		}, nil
	}
	if design.IsCustomKind(settings.Kind) {
		return a.customTarget(settings)
	}
	return nil, refuse(diag.Suggest(settings.Kind, design.TargetKinds()), "there is no target %q", settings.Kind)
}

// agents returns the way to the agents on a provider's machines.
func (a *Assistant) agents(settings design.Target, provider launcher.Provider) target.Agents {
	if settings.Transport != "xmpp" {
		return target.OverSSH(provider)
	}
	var forward target.Forwarder
	if containers, isLocal := provider.(*local.Provider); isLocal {
		forward = containers.Forward
	}
	return target.OverXMPP(a.options.Home, provider, forward)
}

func (a *Assistant) cloudTarget(settings design.Target, prices map[string]int64) *target.Target {
	t := &target.Target{Kind: settings.Kind, Cloud: true, AdminFrom: adminFrom(settings)}
	set := settings.Settings
	if settings.Kind == awsKind {
		t.Summary = "Virtual machines on Amazon EC2."
		disk, _ := units.ParseSize(set["disk"]) // 0, the provider's own choice, if it is not set
		provider := aws.New(aws.Options{
			Region: set["region"], Profile: set["profile"], Subnets: settings.List("subnets"), Burstable: set["burstable"] == "true",
			DiskGiB: int(disk >> 30), Prices: prices, Cache: filepath.Join(a.options.Home, awsKind),
		})
		t.Provider, t.Resources = provider, provider
		t.Volumes = provider
	} else {
		t.Summary = "Virtual machines on an OpenStack cloud."
		provider := openstack.New(openstack.Options{
			Cloud: set["cloud"], Region: set["region"], Network: set["network"], ExternalNetwork: set["external_network"],
			Access: set["access"], JumpHost: set["jump_host"], Image: set["image"], Prices: prices,
			VolumeType: set["volume_type"], Image13: set["image_13"],
		})
		t.Provider, t.Volumes = provider, provider
	}
	t.Addresses, _ = t.Provider.(launcher.Addresser)
	t.Agents = a.agents(settings, t.Provider)
	return t
}

// adminFrom lists the address ranges from which a cloud's machines take SSH.
func adminFrom(settings design.Target) []string {
	if ranges := settings.List("admin_from"); len(ranges) > 0 || settings.Transport != "" {
		return ranges
	}
	return []string{firewall.Everywhere}
}
