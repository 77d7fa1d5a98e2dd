package assistant

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/policygate"
	"github.com/lipari-deploy/lipari/internal/tosca"
	"github.com/lipari-deploy/lipari/internal/toscaexport"
	"github.com/lipari-deploy/lipari/internal/toscaimport"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// TOSCAProfile returns the catalog as TOSCA types, by the name under which a template imports them.
func (a *Assistant) TOSCAProfile() map[string][]byte {
	return map[string][]byte{toscaprofile.File: toscaprofile.Text(a.catalog.Components())}
}

// IsTOSCA tells a TOSCA template or archive from a design.
func IsTOSCA(data []byte) bool { return tosca.Detect(data) }

func startsAsTOSCA(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, design.MaxFileSize))
	return tosca.Detect(start)
}

func holdsTOSCA(folder string) bool {
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.Name() == "TOSCA-Metadata" || entry.Name() == "TOSCA.meta" || entry.Type().IsRegular() && startsAsTOSCA(folder+"/"+entry.Name())
	})
}

func (a *Assistant) translate(ctx context.Context, original *design.Original, inputs map[string]string) (*design.Design, error) {
	options := tosca.Options{TypePath: original.TypePath, RemoteImports: original.RemoteImports, Profiles: a.TOSCAProfile()}
	var template *toscamodel.Template
	var err error
	if original.Data != nil {
		template, err = tosca.LoadBytes(ctx, original.File, original.Data, options)
	} else {
		template, err = tosca.Load(ctx, original.File, options)
	}
	if err != nil {
		return nil, err
	}
	d, err := toscaimport.Translate(template, a.catalog, inputs)
	if err != nil {
		return nil, err
	}
	if d.File = original.File; len(d.Inputs) > 0 {
		d.Bundle.Original = original
	}
	return d, nil
}

// reshape translates a template again with the inputs that were answered, now or for the running
// deployment. That also checks them against the template's own constraints.
func (a *Assistant) reshape(ctx context.Context, r Request, before *deployment) (*design.Design, error) {
	d, inputs := r.Design, map[string]string{}
	var problems diag.List
	for _, v := range d.Inputs {
		name := design.InputsName + "." + v.Name
		previous, had := before.revision.Values.Get(name)
		answer, answered := r.Answers[name]
		if answered {
			inputs[v.Name] = answer
		} else if _, err := v.Parse(previous.Text.Reveal()); had && err == nil && previous.Origin == filler.FromAnswer {
			inputs[v.Name] = previous.Text.Reveal()
		}
		if canonical, _ := v.Parse(answer); v.Fixed && answered && had && canonical != previous.Text.Reveal() && (d.Bundle == nil || d.Bundle.Original == nil) {
			problems.Add(v.At, name+" is fixed", `to change it, give "lipari up" the TOSCA template that the design came from`)
		}
	}
	if len(inputs) == 0 || d.Bundle == nil || d.Bundle.Original == nil {
		return d, problems.Err()
	}
	with, err := a.translate(ctx, d.Bundle.Original, inputs)
	if err != nil {
		return nil, err
	}
	without, err := a.translate(ctx, d.Bundle.Original, nil)
	if err != nil {
		return nil, err
	}
	return toscaimport.Reshape(d, without, with), nil
}

// InputName spells an input of a TOSCA template as its design has it.
func InputName(name string) string {
	return design.InputsName + "." + toscaimport.InputName(strings.TrimPrefix(name, design.InputsName+"."))
}

// ExportTOSCA writes a design as a CSAR, and names the inputs that stand for its secrets. It asks no
// machine and no cloud anything.
func (a *Assistant) ExportTOSCA(ctx context.Context, r Request) (csar []byte, secrets []string, err error) {
	before, err := a.load(ctx, r.Design.Name)
	if err != nil {
		return nil, nil, err
	}
	if r.Design, err = a.reshape(ctx, r, before); err != nil {
		return nil, nil, err
	}
	if r.Design, err = policygate.Load(r.Design, r.Local); err != nil {
		return nil, nil, err
	}
	r.layoutOnly = true // a secret that is left out need not be at hand
	p := &Plan{design: r.Design, before: before}
	if p.catalog, err = a.catalogFor(ctx, r.Design, before); err != nil {
		return nil, nil, err
	}
	t, err := a.fill(p, r, nil)
	if err = joinProblems(err, filler.Check(t), p.obstacles()); err != nil {
		return nil, nil, err
	}
	for _, s := range t.Services {
		if slices.ContainsFunc(s.Component.Variables, func(v knowledgebase.Variable) bool {
			return v.Type == knowledgebase.Secret && v.Default != nil && *v.Default != ""
		}) {
			return nil, nil, refuse("make it an input, or have it generated", "cannot export %s: its component spells out a secret", s.Name)
		}
	}
	return toscaexport.Archive(t, p.values)
}
