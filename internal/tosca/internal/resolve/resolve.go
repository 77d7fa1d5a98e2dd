// Package resolve turns TOSCA's definitions into a checked model: it follows imports, flattens types,
// and builds the templates. It goes on after a fault, so that one pass finds them all.
package resolve

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/tosca/internal/source"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

type value = model.Value

// Options say where types may come from.
type Options struct {
	TypePath      []*source.File
	RemoteImports bool
	Profiles      map[string][]byte
}

// maxWork bounds the definitions that inheritance and templates copy or search.
const maxWork = 50_000_000

type resolver struct {
	Options
	ctx      context.Context
	template *model.Template
	problems diag.List
	checker  *model.Checker
	// work is what has been spent, and overspent where it passed maxWork.
	work      int
	overspent *diag.Position

	units      map[source.Key]*unit
	files      map[string]*source.File
	importing  []*unit
	normative  *unit
	primitives map[string]*typeDef
	// imported lists the entry and what it imports. loose holds all of their types, by bare name.
	imported []*unit
	loose    map[typeName]*typeDef
	// typeFiles holds the files of the type path, and is nil until they are read.
	typeFiles []*typeFile
	// borrowed names the files that were loaded though the template does not import them, and
	// borrowing is set while one is.
	borrowed  map[string]bool
	borrowing bool
	// excused holds the wrong calls in types from the type path. They are the repository's fault, and
	// are errors only when something evaluates them.
	excused map[diag.Problem]bool
	// incomplete means that an import failed, which explains any type that is missing.
	incomplete bool

	// undefined holds the types that have been named and not yet flattened, and pending the checks
	// that must wait until they are.
	undefined, deriving []*typeDef
	pending             []func()
	located             map[*model.Artifact]bool
	endings             map[string]*typeDef
	// inputs holds the schemas of the inputs that are in scope.
	inputs map[string]*model.Schema
}

func newResolver(ctx context.Context, options Options) *resolver {
	r := &resolver{
		Options: options, ctx: ctx, template: &model.Template{}, checker: model.NewChecker(),
		units: map[source.Key]*unit{}, files: map[string]*source.File{}, primitives: map[string]*typeDef{},
		loose: map[typeName]*typeDef{}, excused: map[diag.Problem]bool{}, borrowed: map[string]bool{},
		located: map[*model.Artifact]bool{}, endings: map[string]*typeDef{}, inputs: map[string]*model.Schema{},
	}
	r.loadNormative()
	return r
}

// YAML reads the template in a file of YAML. Its error is a diag.List.
func YAML(ctx context.Context, entry *source.File, options Options) (*model.Template, error) {
	r := newResolver(ctx, options)
	return r.finish(r.load(entry, diag.Position{File: entry.Name}))
}

// Translated reads a template that has been put into the Simple Profile's grammar from XML. The files
// are those that its positions name, and the problems those that the translation found.
func Translated(ctx context.Context, root value, files []*source.File, problems diag.List, options Options) (*model.Template, error) {
	r := newResolver(ctx, options)
	r.problems = problems
	u := r.newUnit(files[0], root)
	for _, file := range files[1:] {
		r.remember(file)
	}
	r.imported = append(r.imported, u)
	return r.finish(u)
}

func (r *resolver) finish(entry *unit) (*model.Template, error) {
	if entry != nil {
		for i := 0; i < len(r.imported); i++ {
			r.imported[i].checkAll(r.imported[i] == entry)
		}
		entry.readTemplate()
	}
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	if r.overspent != nil {
		return nil, diag.Error(*r.overspent, fmt.Sprintf("with inheritance written out, the template is past the limit of %d steps", maxWork), "make it smaller")
	}
	for _, p := range oncePerPlace(r.checker.Problems()) {
		if r.excused[p] {
			r.warn(p.At, p.Message, p.Suggestion)
		} else {
			r.problems = append(r.problems, p)
		}
	}
	if err := r.problems.Err(); err != nil {
		return nil, err
	}
	t := r.template
	t.Warnings = source.Problems(t.Warnings.Err(), t.At)
	if t.Name = t.Metadata["template_name"]; t.Name == "" {
		t.Name = strings.TrimSuffix(path.Base(entry.file.Name), path.Ext(entry.file.Name))
	}
	return t, nil
}

// oncePerPlace keeps one problem at each position: a wrong call in a type is wrong for all its nodes.
func oncePerPlace(problems diag.List) (kept diag.List) {
	type place struct {
		at      diag.Position
		lacking string
	}
	seen := map[place]bool{}
	for _, p := range problems {
		_, lacking, _ := strings.Cut(p.Message, " lacks ")
		if key := (place{p.At, lacking}); !seen[key] {
			seen[key], kept = true, append(kept, p)
		}
	}
	return kept
}

// settle flattens the types that have been named, and runs the checks that waited for that.
func (r *resolver) settle() {
	for len(r.undefined)+len(r.pending) > 0 {
		if len(r.undefined) > 0 {
			t := r.undefined[0]
			r.undefined = r.undefined[1:]
			t.define()
			continue
		}
		check := r.pending[0]
		r.pending = r.pending[1:]
		check()
	}
}

func (r *resolver) spend(at diag.Position, work int) {
	if r.work += work; r.work > maxWork && r.overspent == nil {
		r.overspent = &at
	}
}

func (r *resolver) fail(at diag.Position, format string, args ...any) {
	r.problems.Add(at, fmt.Sprintf(format, args...), "")
}

// unknown reports a name that is not among those known.
func (r *resolver) unknown(name value, message string, known func() []string) {
	suggestion := ""
	if len(r.problems) < 100 { // Nobody reads further, and each search costs.
		suggestion = diag.Suggest(name.Text, known())
	}
	r.problems.Add(name.At, message+" "+diag.Quote(name.Text), suggestion)
}

func (r *resolver) warn(at diag.Position, message, suggestion string) {
	r.template.Warnings.Add(at, message, suggestion)
}

func (r *resolver) unmodelled(at diag.Position, what string) {
	r.template.Unmodelled = append(r.template.Unmodelled, model.Feature{At: at, What: what})
}

func namesOf[T any](list []T, name func(T) string) []string {
	names := make([]string, len(list))
	for i, item := range list {
		names[i] = name(item)
	}
	return names
}
