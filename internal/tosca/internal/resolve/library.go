package resolve

import (
	"bytes"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/tosca/internal/source"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A library is the type path. Its files are read when a type is first missed, and each is parsed only
// when it is seen to hold a name that is wanted.
type library struct {
	listed bool
	books  []*book
	// lending is set while a file is loaded that the template did not import.
	lending bool
	// lent holds the names of those files.
	lent map[string]bool
}

type book struct {
	file *source.File
	text []byte
	// root and err are set once it is parsed.
	root   value
	err    error
	parsed bool
}

// maxLibraryBytes bounds the definitions on the type path.
const maxLibraryBytes = 256 << 20

// browse returns the files of the type path that hold some text, parsed.
func (r *resolver) browse(text string) (books []*book) {
	if !r.library.listed {
		r.listLibrary()
	}
	for _, b := range r.library.books {
		if r.spend(diag.Position{File: b.file.Name}, 1+len(b.text)/1024); r.overspent != nil || !bytes.Contains(b.text, []byte(text)) {
			continue
		}
		if !b.parsed {
			b.root, b.err = model.ReadYAML(b.file.Name, b.text)
		}
		b.parsed, books = true, append(books, b)
	}
	return books
}

func (r *resolver) listLibrary() {
	r.library.listed = true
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
		if size += len(text); size > maxLibraryBytes {
			r.fail(diag.Position{File: file.Name}, "the type path holds more than the limit of %s of definitions", units.FormatSize(maxLibraryBytes))
			return
		}
		r.library.books = append(r.library.books, &book{file: file, text: text})
	}
}

// borrowType loads the first file of the type path that defines a type, or returns nil.
func (r *resolver) borrowType(key typeName) *typeDef {
	for _, b := range r.browse(key.name) {
		if b.root.Get(kinds[key.kind].section).Has(key.name) {
			if u := r.borrow(b.file); u != nil {
				return u.own[key]
			}
		}
	}
	return nil
}

// borrow loads a file that is not the template's own.
func (r *resolver) borrow(file *source.File) *unit {
	before := r.library.lending
	r.library.lending = true
	defer func() { r.library.lending = before }()
	return r.load(file, diag.Position{File: file.Name})
}

// unreadable returns the fault in a file of the type path that holds a name and cannot be parsed, or "".
func (r *resolver) unreadable(name string) string {
	for _, b := range r.browse(name) {
		if !b.root.Given() {
			return source.Problems(b.err, diag.Position{File: b.file.Name})[0].String()
		}
	}
	return ""
}
