package resolve

import (
	"bytes"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/tosca/internal/source"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A typeFile is one of definitions on the type path. All are read when a type is first missed, and
// each is parsed only when it is seen to hold a name that is wanted.
type typeFile struct {
	file *source.File
	text []byte
	// root and err are set once it is parsed.
	root   value
	err    error
	parsed bool
}

// maxTypePathBytes bounds the definitions on the type path.
const maxTypePathBytes = 256 << 20

// typeFilesWith returns the files of the type path that hold some text, parsed.
func (r *resolver) typeFilesWith(text string) (found []*typeFile) {
	if r.typeFiles == nil {
		r.readTypePath()
	}
	for _, f := range r.typeFiles {
		if r.spend(diag.Position{File: f.file.Name}, 1+len(f.text)/1024); r.overspent != nil || !bytes.Contains(f.text, []byte(text)) {
			continue
		}
		if !f.parsed {
			f.root, f.err = model.ReadYAML(f.file.Name, f.text)
		}
		f.parsed, found = true, append(found, f)
	}
	return found
}

func (r *resolver) readTypePath() {
	r.typeFiles = []*typeFile{}
	files, err := source.Search(r.TypePath)
	r.problems = append(r.problems, source.Problems(err, diag.Position{})...)
	size := 0
	for _, file := range files {
		text, err := file.Read(r.ctx)
		if err == nil {
			text, err = yamlfile.Decode(file.Name, text)
		}
		if err != nil || r.ctx.Err() != nil || !bytes.Contains(text, []byte("tosca_definitions_version")) {
			continue
		}
		if size += len(text); size > maxTypePathBytes {
			r.fail(diag.Position{File: file.Name}, "the type path holds more than the limit of %s of definitions", units.FormatSize(maxTypePathBytes))
			return
		}
		r.typeFiles = append(r.typeFiles, &typeFile{file: file, text: text})
	}
}

// borrowType loads the first file of the type path that defines a type, or returns nil.
func (r *resolver) borrowType(key typeName) *typeDef {
	for _, f := range r.typeFilesWith(key.name) {
		if f.root.Get(kinds[key.kind].section).Has(key.name) {
			if u := r.borrow(f.file); u != nil {
				return u.own[key]
			}
		}
	}
	return nil
}

// borrow loads a file that is not the template's own.
func (r *resolver) borrow(file *source.File) *unit {
	before := r.borrowing
	r.borrowing = true
	defer func() { r.borrowing = before }()
	return r.load(file, diag.Position{File: file.Name})
}

// unreadable returns the fault in a file of the type path that holds a name and cannot be parsed, or "".
func (r *resolver) unreadable(name string) string {
	for _, f := range r.typeFilesWith(name) {
		if f.err != nil && !f.root.Given() {
			return source.Problems(f.err, diag.Position{File: f.file.Name})[0].String()
		}
	}
	return ""
}
