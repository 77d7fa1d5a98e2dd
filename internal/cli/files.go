package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/accessexport"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/durable"
)

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Size() > 0 || !info.Mode().IsRegular())
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

// replaceFile leaves either the old content or the new, and keeps a file's mode and the links to it.
func replaceFile(path string, content []byte) error {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return os.WriteFile(path, content, 0o666)
	} else if err != nil {
		return err
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return err
	}
	return writeAnew(resolved, content, info.Mode().Perm())
}

// writeAnew puts a new file in a path's place, so that nobody else has it open and no link leads elsewhere.
func writeAnew(path string, content []byte, mode fs.FileMode) error {
	return durable.Replace(path, bytes.NewReader(content), func(file *os.File) error { return file.Chmod(mode) })
}

// checkOutputPath refuses "-", which would otherwise become a file's name.
func checkOutputPath(path string) error {
	if path == "-" {
		return usagef("--output takes a path here, and cannot be standard output")
	}
	return nil
}

// A folderOutput is the folder into which a command exports files.
type folderOutput struct {
	output string
	force  bool
}

func (o *folderOutput) addFlags(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVarP(&o.output, "output", "o", "", usage)
	cmd.Flags().BoolVar(&o.force, "force", false, "replace files that exist")
}

func (o *folderOutput) write(s *session, files []accessexport.File) error {
	if err := checkOutputPath(o.output); err != nil {
		return err
	}
	for _, f := range files {
		path := filepath.Join(o.output, f.Name)
		if _, err := os.Lstat(path); err == nil && !o.force {
			return usagef("cannot export: %s exists\nChoose another folder with --output, or replace the files with --force.", path)
		}
	}
	if err := os.MkdirAll(o.output, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder for the export: %w", err)
	}
	var written []string
	for _, f := range files {
		path := filepath.Join(o.output, f.Name)
		write := replaceFile
		if f.Private {
			write = func(path string, content []byte) error { return writeAnew(path, content, 0o600) }
		}
		if err := write(path, f.Content); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		written = append(written, path)
	}
	s.printWritten(written...)
	return nil
}

// printWritten gives the result of a command that writes files.
func (s *session) printWritten(paths ...string) {
	type file struct {
		Name string `json:"name"`
	}
	files := []file{}
	for _, path := range paths {
		if files = append(files, file{path}); !s.json {
			s.Out.Print(text.Plain(path))
		}
	}
	if s.json {
		terminal.PrintJSON(s.Out, map[string][]file{"files": files})
	}
}
