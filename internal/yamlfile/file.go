// Package yamlfile reads YAML as people save it, and keeps each scalar as it was typed, with its
// position. Its messages never quote a value, which may be a password.
//
// A reader walks the nodes of a File and asks each for the type that it wants. A node that does
// not fit records a problem in the File and yields a zero value, so one pass finds every problem.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/units"
)

// Limits bound what a file may cost. All of them hold with every alias written out.
type Limits struct {
	// Bytes bounds the size, Depth the nesting, and Values the keys, scalars, lists and maps.
	Bytes, Depth, Values int
}

// A File is one YAML document.
type File struct {
	Name string
	// Source is the text as UTF-8 with LF line ends.
	Source []byte
	// Problems collects what was found wrong with the nodes that were read.
	Problems diag.List

	root    *yaml.Node
	aliased map[*yaml.Node]bool
	lines   [][]rune
}

// ReadFile returns the bytes of a file, and stops reading one that is larger than limit.
func ReadFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()
	return ReadAll(path, file, limit)
}

// ReadAll is ReadFile for a file that is already open.
func ReadAll(name string, file io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	if len(data) > limit {
		return nil, tooLarge(name, limit)
	}
	return data, nil
}

func unreadable(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return diag.Error(diag.Position{File: name}, "cannot read the file: "+err.Error(), "check its path and permissions")
}

func tooLarge(name string, limit int) error {
	return diag.Error(diag.Position{File: name},
		"the file is larger than the limit of "+units.FormatSize(int64(limit)), "check that it is the right file")
}

// The parser reads YAML 1.2, but refuses a directive that says so.
var versionDirective = lazy.Regexp(`\A((?:[ \t]*(?:#.*)?\n)*%YAML[ \t]+1\.)2`)

// Parse reads the one document in data. Its error is a diag.List.
func Parse(name string, data []byte, limits Limits) (*File, error) {
	if len(data) > limits.Bytes {
		return nil, tooLarge(name, limits.Bytes)
	}
	source, err := Decode(name, data)
	if err != nil {
		return nil, err
	}
	f := &File{Name: name, Source: source, aliased: map[*yaml.Node]bool{}}
	if err := f.checkCharacters(); err != nil {
		return nil, err
	}
	if err := f.parseDocument(limits); err != nil {
		return nil, err
	}
	if err := f.survey(limits); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) parseDocument(limits Limits) error {
	decoder := yaml.NewDecoder(bytes.NewReader(versionDirective().ReplaceAll(f.Source, []byte("${1}1"))))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && f.root == nil:
			return diag.Error(f.position(1, 1), "the file is empty", "check that it was saved")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return f.explain(err, limits)
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case f.root != nil:
			return diag.Error(f.position(document.Line, 1), "a second document starts here",
				`remove this "---" line, or keep each document in a file of its own`)
		default:
			f.root = document.Content[0]
		}
	}
}

// Root returns the top of the document.
func (f *File) Root() Node {
	return f.node(f.root, "the file")
}

func (f *File) position(line, column int) diag.Position {
	return diag.Position{File: f.Name, Line: line, Column: column}
}

// rest returns a line of the source from a column on.
func (f *File) rest(line, column int) []rune {
	if f.lines == nil {
		for text := range bytes.SplitSeq(f.Source, []byte("\n")) {
			f.lines = append(f.lines, bytes.Runes(text))
		}
	}
	if line < 1 || line > len(f.lines) {
		return nil
	}
	text := f.lines[line-1]
	return text[min(max(column-1, 0), len(text)):]
}

func tooDeep(at diag.Position, limits Limits) error {
	return diag.Error(at, fmt.Sprintf("this is nested deeper than the limit of %d levels", limits.Depth), "check the brackets and the indentation")
}
