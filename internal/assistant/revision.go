package assistant

import (
	"context"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/store"
)

// archivesFolder holds the archives among the files of a revision.
const archivesFolder = ".archives/"

// recordRevision stores the plan's revision, and returns its number.
func recordRevision(ctx context.Context, s *store.Store, p *Plan) (int, error) {
	if p.before.revision.Number > 0 {
		if err := s.ForgetOldFiles(ctx, p.before.stored.ID); err != nil {
			return 0, err
		}
	}
	return s.AddRevision(ctx, p.before.stored.ID, &store.Revision{
		Design: designText(p.design), Origin: p.origin, Values: p.valuesToKeep(), Logins: p.logins(),
	}, p.componentFiles())
}

func designText(d *design.Design) string {
	if d.Source != nil {
		return string(d.Source)
	}
	return string(d.Marshal())
}

// valuesToKeep adds, to the plan's values, those that cannot be worked out again for a service that
// still has an instance. Its removal may fail, and the service may be put back.
func (p *Plan) valuesToKeep() *filler.Values {
	running := map[string]bool{design.BackupsName: true} // backups outlast their schedule, so their password does
	for _, i := range p.before.inventory.Instances {
		running[i.Service] = true
	}
	values := slices.Clone(p.values.All())
	for _, old := range p.before.revision.Values.All() {
		service, _, _ := strings.Cut(old.Name, ".")
		irreplaceable := old.Origin == filler.FromGenerator || old.Origin == filler.FromAnswer
		if now, _ := p.values.Get(old.Name); now.Name == "" && running[service] && irreplaceable {
			values = append(values, old)
		}
	}
	return filler.NewValues(values)
}

func (p *Plan) logins() []string {
	var names []string
	for _, s := range p.layout.Topology.Services {
		for _, v := range s.Component.Variables {
			if v.Login {
				names = append(names, s.Name+"."+v.Name)
			}
		}
	}
	return names
}

func (p *Plan) componentFiles() map[string][]byte {
	files := map[string][]byte{}
	for digest, content := range p.values.Archives() {
		files[archivesFolder+digest] = content
	}
	for _, s := range p.layout.Topology.Services {
		for path, content := range s.Component.Files {
			files[s.Component.Name+"/"+path] = content
		}
	}
	return files
}
