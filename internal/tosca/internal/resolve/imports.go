package resolve

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/tosca/internal/source"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var importKeys = keys("repository description metadata", "file namespace_uri namespace_prefix", "url profile namespace")

// load reads a file and what it imports, once. It returns nil if that cannot be done.
func (r *resolver) load(file *source.File, from diag.Position) *unit {
	u, seen := r.units[file.Key()]
	if i := slices.Index(r.importing, u); i >= 0 {
		cycle := namesOf(append(slices.Clone(r.importing[i:]), u), func(u *unit) string { return path.Base(u.file.Name) })
		r.problems.Add(from, "the imports form a cycle: "+model.Chain(cycle), "move what the files share into one of its own")
	}
	if seen {
		return u
	}
	if len(r.units) > source.MaxFiles || len(r.importing) > model.MaxDepth {
		r.fail(from, "the imports are past the limit of %d files or %d levels", source.MaxFiles, model.MaxDepth)
		return nil
	}
	if u = r.parse(file, from); u == nil {
		r.units[file.Key()] = nil
		return nil
	}
	// What the type path and the profiles bring is checked only as far as it is used.
	if r.borrowing {
		r.borrowed[file.Name] = true
	} else {
		r.imported = append(r.imported, u)
	}
	for _, t := range u.types {
		if key := (typeName{t.kind, t.Name}); r.loose[key] == nil {
			r.loose[key] = t
		}
	}
	r.importing = append(r.importing, u)
	for entry := range u.items(u.root.get("imports")) {
		if other, prefix := u.follow(entry); other != nil {
			u.imports = append(u.imports, imported{other, prefix})
		} else {
			r.incomplete = true
		}
	}
	r.importing = r.importing[:len(r.importing)-1]
	u.checkClashes()
	return u
}

// follow loads one import.
func (u *unit) follow(entry item) (other *unit, prefix string) {
	if !u.two && len(entry.Keys) == 1 && !importKeys.allows(u, entry.Keys[0].Text) {
		entry = item{entry.Items[0], entry.Keys[0]} // Up to 1.1, an import has a name.
	}
	if entry.Kind != model.Map {
		return u.importFile(entry, item{}), ""
	}
	b := u.block(entry, importKeys)
	b.label = "this import"
	prefix = u.text(u.either(b, "namespace_prefix", "namespace"))
	file, profile := u.either(b, "file", "url"), b.get("profile")
	switch {
	case profile.Given() && (file.Given() || b.Has("repository")):
		u.fail(profile.key.At, `an import of a profile cannot also have a "url" or a "repository"`)
	case profile.Given():
		other = u.importProfile(profile)
	default:
		if _, ok := u.require(b, file.key.Text); ok {
			other = u.importFile(file, b.get("repository"))
		}
	}
	return other, prefix
}

func (u *unit) importFile(name, repository item) *unit {
	reference := u.text(name)
	if reference == "" {
		if name.Kind == model.String || !name.Given() && !u.two {
			u.fail(name.At, "this import names no file")
		}
		return nil
	}
	if repository.Given() {
		address := u.repository(repository)
		if address == "" {
			return nil
		}
		reference = strings.TrimSuffix(address, "/") + "/" + strings.TrimPrefix(reference, "/")
	}
	file := u.file.Beside(reference)
	if file != nil && file.Remote() {
		if !u.RemoteImports {
			u.problems.Add(name.At, "this import is remote, and remote imports are off", "save the file beside the template, or pass --remote-imports")
			return nil
		}
		return u.load(file, name.At)
	}
	candidates := []*source.File{file, u.file.Absolute(reference), u.file.Beside("/" + reference)}
	if i := slices.IndexFunc(candidates, (*source.File).Exists); i >= 0 {
		return u.load(candidates[i], name.At)
	}
	if _, builtIn := u.Profiles[reference]; builtIn {
		return u.builtIn(reference)
	}
	for _, folder := range u.TypePath {
		if file := folder.Beside("/" + reference); file.Exists() {
			return u.load(file, name.At)
		}
	}
	u.problems.Add(name.At, "cannot find the imported file "+diag.Quote(name.Text), "a path is taken from the folder of the file that imports it")
	return nil
}

func (r *resolver) builtIn(name string) *unit {
	return r.borrow(source.InMemory(model.BuiltIn+name, r.Profiles[name]))
}

func (u *unit) importProfile(name item) *unit {
	if u.text(name) == "" {
		return nil
	}
	if _, builtIn := u.Profiles[name.Text]; builtIn {
		return u.builtIn(name.Text)
	}
	for _, other := range u.imported {
		if other.root.Get("profile").Text == name.Text && !slices.Contains(u.importing, other) {
			return other
		}
	}
	for _, f := range u.typeFilesWith(name.Text) {
		if f.root.Get("profile").Text == name.Text {
			return u.load(f.file, name.At)
		}
	}
	if slices.Contains(simpleProfiles, name.Text) {
		return u.normative
	}
	known := slices.Concat(slices.Collect(maps.Keys(u.Profiles)), simpleProfiles[:1])
	u.problems.Add(name.At, "there is no profile "+diag.Quote(name.Text), "name its folder with --type-path, or "+diag.Suggest(name.Text, known))
	return nil
}

// checkClashes refuses two types of one name in a namespace of TOSCA 2.0.
func (u *unit) checkClashes() {
	if !u.two || len(u.imports) == 0 {
		return
	}
	type place struct {
		*unit
		prefix string
	}
	seen, names := map[place]bool{}, map[typeName]*typeDef{}
	var walk func(p place)
	walk = func(p place) {
		if seen[p] {
			return
		}
		seen[p] = true
		u.spend(u.root.At, 10*(1+len(p.types)))
		for _, t := range p.types {
			key := typeName{t.kind, p.prefix + ":" + t.Name}
			if first := names[key]; first != nil && first != t {
				u.problems.Add(first.At, fmt.Sprintf("the %s %s is also defined at %s", t.kind, diag.Quote(t.Name), t.At), `import one of them with a "namespace"`)
			}
			names[key] = t
		}
		for _, i := range p.imports {
			if i.prefix == "" || p.unit == u {
				walk(place{i.unit, p.prefix + i.prefix})
			}
		}
	}
	walk(place{u, ""})
}
