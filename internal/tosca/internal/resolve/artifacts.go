package resolve

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/tosca/internal/source"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var artifactKeys = keys("type file repository description metadata artifact_version checksum checksum_algorithm properties", "deploy_path version", "")

// artifacts reads artifacts on top of those that are inherited, which it does not change.
func (u *unit) artifacts(i item, inherited []*model.Artifact) []*model.Artifact {
	list := inherited
	if len(i.Keys) > 0 {
		list = slices.Clone(inherited)
	}
	for entry := range u.entries(i) {
		u.spend(entry.At, len(list))
		a := u.artifact(entry, entry.key.Text)
		if index := slices.IndexFunc(list, func(other *model.Artifact) bool { return other.Name == a.Name }); index >= 0 {
			list[index] = a
		} else {
			list = append(list, a)
		}
	}
	return list
}

// artifact reads a definition or a bare path. It does not look for the file yet.
func (u *unit) artifact(i item, name string) *model.Artifact {
	if len(i.Keys) == 1 && i.Items[0].Has("file") && name == "" {
		name, i = i.Keys[0].Text, item{i.Items[0], i.Keys[0]} // An implementation may name its artifact.
	}
	b := u.block(longForm(i, "file"), artifactKeys)
	file, _ := u.require(b, "file")
	a := &model.Artifact{
		Entity: model.Entity{Name: name}, File: u.text(file), Repository: u.repository(b.get("repository")),
		DeployPath: u.text(b.get("deploy_path")), Version: u.text(b.get("artifact_version")) + u.text(b.get("version")),
		Checksum: u.text(b.get("checksum")), ChecksumAlgorithm: u.text(b.get("checksum_algorithm")),
	}
	a.At, a.Remote = file.At, b.Has("repository") || source.IsAddress(a.File)
	if a.Checksum != "" && !b.Has("checksum_algorithm") {
		u.require(b, "checksum_algorithm")
	}
	if i.Kind == model.Map && u.two {
		u.require(b, "type")
	}
	t := u.named(artifactKind, b.get("type"))
	u.pending = append(u.pending, func() {
		o := owner{open: true}
		if t == nil {
			t = u.byEnding(a.File)
		} else {
			o = t.owner(b)
		}
		if t != nil {
			a.Entity = u.entity(name, b, t.Type, t.features, o)
			a.At = file.At
		}
	})
	return a
}

// byEnding returns the artifact type that claims a file's ending, or nil.
func (u *unit) byEnding(file string) *typeDef {
	ending := strings.TrimPrefix(path.Ext(file), ".")
	if ending == "" {
		return nil
	}
	t, seen := u.endings[ending]
	if seen {
		return t
	}
	claims := func(t *typeDef) bool {
		return t.kind == artifactKind && slices.ContainsFunc(t.source.Get("file_ext").Items, func(v value) bool { return v.Text == ending })
	}
	for _, from := range append(slices.Clone(u.imported), u.normative) {
		u.spend(u.root.At, len(from.types))
		if i := slices.IndexFunc(from.types, claims); i >= 0 && t == nil {
			t = from.types[i]
			t.link()
			t.define()
		}
	}
	u.endings[ending] = t
	return t
}

// locate looks for an artifact's file, once: beside the file that names it, from the top of the
// archive, and where Winery keeps it, which is under files/ in a folder named for its use.
func (r *resolver) locate(a *model.Artifact, use string) *model.Artifact {
	from := r.files[a.At.File]
	if r.located[a] || a.Remote || a.File == "" || from == nil {
		return a
	}
	r.located[a] = true
	if from.Remote() {
		a.Remote = true
		return a
	}
	references := []string{a.File, "/" + a.File, path.Join("files", use, a.File), path.Join("files", a.Name, a.File), path.Join("files", a.File)}
	if decoded, err := url.PathUnescape(a.File); err == nil && decoded != a.File {
		references = append(references, decoded, "/"+decoded)
	}
	if file := from.Find(references...); file != nil {
		a.Files, a.Path = file.Location()
	} else {
		r.warn(a.At, "the artifact "+diag.Quote(path.Base(a.File))+" is missing", "")
	}
	return a
}
