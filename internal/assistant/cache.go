package assistant

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/report"
)

// Layers lists the layers of every target that builds any.
func (a *Assistant) Layers(ctx context.Context) ([]report.Layer, error) {
	return a.askCaches(func(c launcher.Cache) ([]launcher.CachedLayer, error) { return c.Layers(ctx) })
}

// PruneLayers removes the layers that no machine stands on, if they have expired or all is set, and
// returns them.
func (a *Assistant) PruneLayers(ctx context.Context, all bool) ([]report.Layer, error) {
	return a.askCaches(func(c launcher.Cache) ([]launcher.CachedLayer, error) { return c.Prune(ctx, all) })
}

func (a *Assistant) askCaches(ask func(launcher.Cache) ([]launcher.CachedLayer, error)) ([]report.Layer, error) {
	all := []report.Layer{}
	for _, kind := range design.TargetKinds() {
		t, err := a.target(design.Target{Kind: kind}, nil)
		if err != nil || t.Cache == nil {
			continue
		}
		layers, err := ask(t.Cache)
		if err != nil {
			return nil, err
		}
		for _, l := range layers {
			all = append(all, report.Layer{
				Target: kind, ID: l.ID, Parent: l.Parent, Components: append([]string{}, l.Components...), Size: l.Bytes,
				Built: l.Built.UTC(), Expires: l.Expires.UTC(), Machines: l.Machines, Error: l.Failure,
			})
		}
	}
	return all, nil
}
