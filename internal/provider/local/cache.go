package local

import (
	"context"
	"runtime"
	"slices"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/layer"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

var _ launcher.Cache = (*Provider)(nil)

// addLayers puts layers into an order. The agent also serves to build a machine's earlier ones again.
func addLayers(order *protocol.Order, folder protocol.Folder, layers []launcher.Layer) (err error) {
	order.Agent, err = programs.Find(programs.Agent, runtime.GOARCH)
	if len(layers) == 0 {
		return nil
	}
	if err == nil {
		order.Recipes, err = folder.WriteRecipes(layers)
	}
	return err
}

// Layers lists those of every home that shares the cache.
func (p *Provider) Layers(context.Context) ([]launcher.CachedLayer, error) {
	layers, err := layer.In(p.options.Cache).List()
	return describe(layers), err
}

// Prune takes sudo if there is anything to remove, which may ask for a password on the terminal.
func (p *Provider) Prune(ctx context.Context, all bool) ([]launcher.CachedLayer, error) {
	cache, err := resolve(p.options.Cache)
	if err != nil {
		return nil, err
	}
	store := layer.In(cache)
	doomed, err := store.Prunable(all)
	if err != nil || len(doomed) == 0 {
		return nil, err
	}
	program, err := programs.Find(programs.Supervisor, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	which := "expired"
	if all {
		which = "all"
	}
	if err := runAsRoot(ctx, mayAsk, program, "prune", which, cache); err != nil {
		return nil, explain(err, "prune the layers")
	}
	// A machine may have come to stand on one meanwhile.
	left, err := store.List()
	return describe(slices.DeleteFunc(doomed, func(l layer.Layer) bool {
		return slices.ContainsFunc(left, func(other layer.Layer) bool { return other.ID == l.ID })
	})), err
}

func describe(layers []layer.Layer) []launcher.CachedLayer {
	var described []launcher.CachedLayer
	for _, l := range layers {
		described = append(described, launcher.CachedLayer{
			ID: l.ID, Parent: l.Parent, Components: l.Components, Bytes: l.Bytes,
			Built: l.Built, Expires: l.Expires, Machines: l.Machines, Failure: l.Failure,
		})
	}
	return described
}
