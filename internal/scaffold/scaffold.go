// Package scaffold writes a new component, which works as it stands.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed files
var files embed.FS

// Write makes a folder for a component of the folder's name, and returns the files in it. It
// replaces nothing.
func Write(folder string) ([]string, error) {
	entries, err := files.ReadDir("files")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(folder), 0o777)
	}
	if err == nil {
		err = os.Mkdir(folder, 0o777)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists already", folder)
	}
	var written []string
	for i := 0; err == nil && i < len(entries); i++ {
		var content []byte
		if content, err = files.ReadFile("files/" + entries[i].Name()); err == nil {
			written = append(written, filepath.Join(folder, entries[i].Name()))
			err = os.WriteFile(written[i], bytes.ReplaceAll(content, []byte("NAME"), []byte(filepath.Base(folder))), 0o666)
		}
	}
	return written, err
}
