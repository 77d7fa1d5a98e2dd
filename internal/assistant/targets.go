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
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
	"github.com/lipari-deploy/lipari/internal/target"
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
