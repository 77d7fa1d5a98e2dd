package assistant

import (
	"os"

	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/policygate"
	"github.com/lipari-deploy/lipari/internal/report"
)

// Enclose reads what a request needs of this host, for a controller that has the given catalog.
func Enclose(r Request, catalog []report.Component) (*design.Enclosures, error) {
	types := map[[2]string]knowledgebase.VariableType{}
	for _, c := range catalog {
		for _, v := range c.Variables {
			types[[2]string{c.Name, v.Name}] = knowledgebase.VariableType(v.Type)
		}
	}
	enclosures := filler.Enclose(r.Design, r.Answers, func(component, variable string) knowledgebase.VariableType {
		return types[[2]string{component, variable}]
	})
	if p := r.Design.Policy; p != nil && p.File != "" {
		loaded, err := policygate.Load(r.Design, true)
		if err != nil {
			return nil, err
		}
		enclosures.Files[p.File] = design.Enclosure{Content: []byte(loaded.Policy.Script)}
	}
	return enclosures, nil
}

// PackTemplate returns a TOSCA template as one file that needs no other, so that a controller can
// translate it again with the values of its inputs.
func (a *Assistant) PackTemplate(original *design.Original) (data []byte, err error) {
	switch info, unknown := os.Stat(original.File); {
	case original.Data != nil:
		data = original.Data
	case unknown == nil && info.IsDir():
		data, err = bundle.Pack(original.File)
	default:
		data, err = os.ReadFile(original.File)
	}
	if err == nil {
		_, err = a.ParseDesign(original.File, data)
	}
	if err != nil {
		return nil, refuse("pack it as a CSAR with all that it imports",
			"cannot send %s to a server: it has inputs, and does not stand alone: %v", original.File, err)
	}
	return data, nil
}
