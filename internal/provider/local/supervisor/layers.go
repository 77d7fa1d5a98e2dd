//go:build linux

package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/image"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/layer"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

func (s *supervisor) userOf(machine string) layer.User {
	return layer.User{Name: s.folder.Unit() + "-" + machine, Folder: string(s.folder)}
}

// stack returns the ids of the layers for the first count of an order's recipes, or for all if that is 0.
func (s *supervisor) stack(ctx context.Context, name string, order protocol.Order, count int, from mirror.Mirror, waiting func(string)) ([]string, error) {
	if err := s.layers.Release(s.userOf(name)); err != nil || order.Recipes == "" {
		return nil, err
	}
	recipes, err := s.folder.ReadRecipes(order.Recipes)
	if err != nil {
		return nil, err
	}
	if count > 0 && count < len(recipes) {
		recipes = recipes[:count]
	}
	release, _ := debian.Find(order.System)
	return s.images.Stack(ctx, image.Stack{Recipes: recipes, Agent: order.Agent, Release: release, Mirror: from, User: s.userOf(name), Waiting: waiting})
}

// restack sees to it that an existing machine has its layers, and builds them anew if the cache was deleted.
func (s *supervisor) restack(ctx context.Context, m *machine, record protocol.Record, order protocol.Order, from mirror.Mirror, waiting func(string)) error {
	err := s.layers.Hold(ctx, record.Layers, s.userOf(record.Name))
	if len(record.Layers) == 0 || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	log.Printf("the cache has lost a layer of %s, which gets newly built ones", record.Name)
	s.powerOff(m, haltTime)
	order.Recipes, order.System = record.Recipes, image.ReleaseOf(record.Image).System()
	ids, err := s.stack(ctx, record.Name, order, len(record.Layers), from, waiting)
	if err != nil {
		return err
	}
	if len(ids) < len(record.Layers) {
		return fmt.Errorf(`the cache has lost its layers, and they cannot be built again; see %s, run "lipari cache prune --all", and try again`, s.folder.Log())
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.amend(m, func(record *protocol.Record) { record.Layers = ids })
}

// prune removes unused layers from a cache.
func prune(cache string, all bool) error {
	store := layer.In(cache)
	if os.Geteuid() != 0 || !filepath.IsAbs(cache) {
		return errors.New("only root can prune a cache, and only by its absolute path")
	}
	if err := claim(string(store), 0o755); err != nil {
		return err
	}
	return store.Prune(context.Background(), all)
}
