// Command apirecord writes what the module exports into a folder, as Go source with no bodies. Unlike
// a compiler's export data, that can be read in a diff, and by any later version of Go.
package main

import (
	"bytes"
	"fmt"
	"go/format"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: apirecord FOLDER")
		os.Exit(2)
	}
	if err := record(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "cannot record the API:", err)
		os.Exit(1)
	}
}

func record(folder string) error {
	paths, err := list("-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...")
	if err != nil {
		return err
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		files, err := list("-export", "-f", "{{.Export}}", path)
		if err != nil {
			return nil, err
		}
		return os.Open(files[0])
	})
	for _, path := range slices.DeleteFunc(paths, isInternal) {
		pkg, err := loader.Import(path)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(pkg.Scope().Names(), token.IsExported) {
			continue
		}
		source, err := describe(pkg)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, pkg.Name()+".go.txt"), source, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func list(args ...string) ([]string, error) {
	command := exec.Command("go", append([]string{"list"}, args...)...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' }), err
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

// A writer spells a package's declarations, and notes the packages that they mention.
type writer struct {
	bytes.Buffer
	pkg     *types.Package
	imports map[string]bool
}

func describe(pkg *types.Package) ([]byte, error) {
	w := &writer{pkg: pkg, imports: map[string]bool{}}
	for _, name := range pkg.Scope().Names() {
		if token.IsExported(name) {
			w.declare(pkg.Scope().Lookup(name))
		}
	}
	head := fmt.Sprintf("// Written by scripts/api.sh --renew.\n\npackage %s // import %q\n\n", pkg.Name(), pkg.Path())
	for _, path := range slices.Sorted(maps.Keys(w.imports)) {
		if isInternal(path) {
			return nil, fmt.Errorf("%s shows a type of %s, which no other module can name; give it a type of its own", pkg.Path(), path)
		}
		head += fmt.Sprintf("import %q\n", path)
	}
	return format.Source(append([]byte(head), w.Bytes()...))
}

func (w *writer) qualify(other *types.Package) string {
	if other == w.pkg {
		return ""
	}
	w.imports[other.Path()] = true
	return other.Name()
}

func (w *writer) spell(t types.Type) string { return types.TypeString(t, w.qualify) }

func (w *writer) declare(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		kind := w.spell(object.Type())
		if strings.HasPrefix(kind, "untyped ") {
			kind = ""
		}
		fmt.Fprintf(w, "\nconst %s %s = %s\n", object.Name(), kind, object.Val().ExactString())
	case *types.Func:
		fmt.Fprintf(w, "\nfunc %s%s { panic(0) }\n", object.Name(), w.signature(object))
	case *types.TypeName:
		if named, ok := object.Type().(*types.Named); ok {
			w.declareType(named)
		} else {
			fmt.Fprintf(w, "\ntype %s = %s\n", object.Name(), w.spell(types.Unalias(object.Type())))
		}
	default:
		fmt.Fprintf(w, "\nvar %s %s\n", object.Name(), w.spell(object.Type()))
	}
}

func (w *writer) signature(f *types.Func) string {
	return strings.TrimPrefix(w.spell(f.Type()), "func")
}

func (w *writer) declareType(named *types.Named) {
	fmt.Fprintf(w, "\ntype %s ", w.spell(named))
	switch shape := named.Underlying().(type) {
	case *types.Struct:
		w.WriteString("struct {\n")
		for field := range shape.Fields() {
			// An embedded field gives its methods to the struct, even if its own name is hidden.
			if field.Embedded() {
				fmt.Fprintln(w, w.spell(field.Type()))
			} else if field.Exported() {
				fmt.Fprintln(w, field.Name(), w.spell(field.Type()))
			}
		}
		for field := range shape.Fields() {
			if !field.Exported() && !types.Comparable(field.Type()) {
				w.WriteString("_ func() // it cannot be compared\n")
				break
			}
		}
		w.WriteString("}\n")
	case *types.Interface:
		w.WriteString("interface {\n")
		for method := range shape.Methods() {
			fmt.Fprintf(w, "%s%s\n", method.Name(), w.signature(method))
		}
		w.WriteString("}\n")
	default:
		fmt.Fprintln(w, w.spell(shape))
	}
	for _, method := range slices.SortedFunc(named.Methods(), func(a, b *types.Func) int { return strings.Compare(a.Name(), b.Name()) }) {
		if method.Exported() {
			fmt.Fprintf(w, "\nfunc (%s) %s%s { panic(0) }\n", w.spell(method.Signature().Recv().Type()), method.Name(), w.signature(method))
		}
	}
}
