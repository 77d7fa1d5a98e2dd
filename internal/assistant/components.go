package assistant

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/store"
)

// storedCatalog loads the components of a deployment's revision, and those of others that it lacks.
func (a *Assistant) storedCatalog(ctx context.Context, d *deployment, others []*knowledgebase.Component) (*knowledgebase.Catalog, error) {
	files, err := a.storedFiles(ctx, d, func(component string) bool { return component+"/" != archivesFolder })
	if err != nil {
		return nil, err
	}
	stored := byComponent(d.revision.Files)
	for _, c := range others {
		for path, content := range c.Files {
			if stored[c.Name] == nil {
				files[c.Name+"/"+path] = content
			}
		}
	}
	folder := fstest.MapFS{}
	for path, content := range files {
		folder[path] = &fstest.MapFile{Data: content}
	}
	return knowledgebase.LoadFS(folder)
}

func byComponent(hashes map[string]string) map[string]map[string]string {
	components := map[string]map[string]string{}
	for file, hash := range hashes {
		name, path, _ := strings.Cut(file, "/")
		if components[name] == nil {
			components[name] = map[string]string{}
		}
		components[name][path] = hash
	}
	return components
}

// updatedComponents names those of a plan that differ from the ones deployed.
func updatedComponents(p *Plan) []string {
	var names []string
	stored := byComponent(p.before.revision.Files)
	for _, s := range p.layout.Topology.Services {
		c := s.Component
		hashes := stored[c.Name]
		delete(stored, c.Name) // several services may use it
		if hashes != nil && !maps.EqualFunc(hashes, c.Files, func(hash string, content []byte) bool { return hash == store.HashFile(content) }) {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return names
}

// holdBack lays a plan out with the deployed components, if only the catalog's newer ones make it
// replace instances. It returns the request that the plan then stands for.
func (a *Assistant) holdBack(ctx context.Context, p *Plan, r Request) Request {
	if len(p.layout.Displaced) == 0 || r.UpdateComponents {
		return r
	}
	// A component that comes with the design is part of what was asked for.
	updated := slices.DeleteFunc(updatedComponents(p), p.bundles)
	if len(updated) == 0 {
		return r
	}
	deployed := &deployment{stored: p.before.stored, revision: &store.Revision{Files: maps.Clone(p.before.revision.Files)}}
	maps.DeleteFunc(deployed.revision.Files, func(path, _ string) bool {
		name, _, _ := strings.Cut(path, "/")
		return p.bundles(name)
	})
	held, kept := r, *p
	var err error
	if held.catalog, err = a.storedCatalog(ctx, deployed, p.catalog.Components()); err != nil {
		return r
	}
	t, err := a.fill(&kept, held, nil)
	// A design that the deployed components cannot meet asks for the newer ones.
	if err != nil || a.layOut(ctx, &kept, t, held) != nil || len(kept.layout.Displaced) >= len(p.layout.Displaced) {
		return r
	}
	kept.heldBack = updated
	*p = kept
	return held
}

// storedFiles reads, by COMPONENT/PATH, the files of some components of a deployment's revision.
func (a *Assistant) storedFiles(ctx context.Context, d *deployment, wanted func(component string) bool) (map[string][]byte, error) {
	some := store.Revision{Files: maps.Clone(d.revision.Files)}
	maps.DeleteFunc(some.Files, func(path, _ string) bool {
		component, _, _ := strings.Cut(path, "/")
		return !wanted(component)
	})
	if len(some.Files) == 0 {
		return map[string][]byte{}, nil
	}
	return read(ctx, a, func(s *store.Store) (map[string][]byte, error) { return s.ComponentFiles(ctx, d.stored.ID, &some) })
}
