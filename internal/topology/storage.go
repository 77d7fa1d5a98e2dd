package topology

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/units"
)

// Resources is what one instance takes of its machine: what its component does, or the design asks for.
func (s *Service) Resources() map[string]int64 {
	if s.Listed == nil || len(s.Listed.Resources) == 0 {
		return s.Component.Resources
	}
	resources := map[string]int64{}
	maps.Copy(resources, s.Component.Resources)
	for _, r := range s.Listed.Resources {
		resources[r.Name] = max(resources[r.Name], r.Amount)
	}
	return resources
}

// VolumeGiB is the size of each instance's volume, or 0 if they have none.
func (s *Service) VolumeGiB() int64 {
	if s.Listed == nil {
		return 0
	}
	return s.Listed.Volume.GiB
}

// VolumeFolders lists the data folders that lie in no other.
func (s *Service) VolumeFolders() []string {
	var folders []string
	for _, folder := range slices.Sorted(slices.Values(s.Component.Data)) {
		folder = path.Clean(folder)
		if !slices.ContainsFunc(folders, func(outer string) bool { return strings.HasPrefix(folder+"/", outer+"/") }) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// MountDepth counts the states that come before the volume is mounted: those at the start that only
// install, and so make the accounts and the first contents of the data folders.
func (s *Service) MountDepth() int {
	startsUnit := func(a knowledgebase.Action) bool { return a.Kind == knowledgebase.SetService }
	return slices.IndexFunc(s.Path, func(state *knowledgebase.State) bool {
		return state == s.Goal() || !state.Cacheable || len(state.Needs)+len(state.Serves) > 0 || slices.ContainsFunc(state.Enter, startsUnit)
	})
}

// ServesFiles reports whether its requirers mount the service's files. Their owners are then the
// requirers' numbers, which mean nothing on its own machine.
func (s *Service) ServesFiles() bool {
	return slices.ContainsFunc(s.Component.Provides, func(p knowledgebase.Port) bool {
		return slices.ContainsFunc(p.Accepts, func(v knowledgebase.Variable) bool { return v.Name == "uid" })
	})
}

// FileServer returns the service whose files this one mounts, or nil.
func (s *Service) FileServer() *Service {
	for _, l := range s.Links {
		if !l.Relay && l.Provider.ServesFiles() {
			return l.Provider
		}
	}
	return nil
}

// volumeClaims keeps two volumes from being mounted on one folder.
func (s *Service) volumeClaims() (claims []string) {
	if s.VolumeGiB() > 0 {
		for _, folder := range s.VolumeFolders() {
			claims = append(claims, "folder "+folder)
		}
	}
	return claims
}

// mountable matches the paths that need no quoting in a mount unit or a list of words.
var mountable = lazy.Regexp(`^(/[A-Za-z0-9_][A-Za-z0-9_.-]*)+$`)

// checkStorage refuses a volume or resources that a listed service cannot have.
func (r *resolver) checkStorage(s *Service) {
	c := s.Component
	for _, asked := range s.Listed.Resources {
		if least := c.Resources[asked.Name]; s.Managed() {
			r.problems.Add(asked.At, s.Name+" is managed, so it takes nothing of a machine", `remove "resources"`)
		} else if asked.Amount < least {
			r.problems.Add(asked.At, fmt.Sprintf("%s needs more %s than that", c.Name, asked.Name),
				fmt.Sprintf("ask for %s or more, or leave it out", units.FormatResource(asked.Name, least)))
		}
	}
	at, folders := s.Listed.Volume.At, s.VolumeFolders()
	switch odd := slices.IndexFunc(folders, func(folder string) bool { return !mountable().MatchString(folder) }); {
	case s.VolumeGiB() == 0:
	case s.Managed():
		r.problems.Add(at, s.Name+" is managed, so its cloud keeps its data", `remove "volume"`)
	case len(folders) == 0:
		r.problems.Add(at, c.Name+" has no data folders to put on a volume", `move "volume" to the service that holds the data`)
	case odd >= 0:
		r.problems.Add(at, fmt.Sprintf("a volume cannot be mounted on %q, a data folder of %s", folders[odd], c.Name),
			`give the component an absolute path of letters, digits and "_.-"`)
	}
}
