package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/template"
)

// packages lists those that an action names, and those that its templates give.
func (j *job) packages(a *knowledgebase.Action) []string {
	names := slices.Clone(a.Packages)
	for _, text := range j.texts(a.PackageLists) {
		names = append(names, strings.Fields(text)...)
	}
	return names
}

// archive gives a file the ZIP archive that a value of the type "files" stands for, or else its text.
func (j *job) archive(file *agent.File, value string) {
	if hash, isDigest := bundle.Hash(value); isDigest {
		file.Blob, file.Upload = hash, j.Values.Archives()[value]
	} else {
		file.Content = []byte(value)
	}
}

// secretEntries spells those entries of a map that are secrets of their own.
func (r *Renderer) secretEntries(name string, value any) []string {
	var spellings []string
	pairs, _ := value.(map[string]string)
	for key := range maps.Keys(pairs) {
		if entry, known := r.Values.Get(name + "." + strings.ToLower(key)); known && entry.Secret {
			spellings = append(spellings, template.Spellings(entry.Text.Reveal())...)
		}
	}
	return spellings
}
