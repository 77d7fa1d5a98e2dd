package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// ignoreFile, at the top of a folder, lists what to leave out, as a .gitignore does. That file itself
// is not read: what it lists is often just what must be deployed.
const ignoreFile = ".lipariignore"

var clutter = []string{".git", ".hg", ".svn", ".DS_Store", "__MACOSX", "__pycache__", ".venv", ignoreFile}

type rule struct {
	parts           []string
	keeps, onFolder bool
}

type rules []rule

func readRules(files fs.FS) (rules, error) {
	data, err := fs.ReadFile(files, ignoreFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		data, err = yamlfile.Decode(ignoreFile, data)
	}
	if err != nil {
		return nil, err
	}
	var all rules
	for i, line := range strings.Split(string(data), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		var r rule
		line, r.keeps = strings.CutPrefix(line, "!")
		line, r.onFolder = strings.CutSuffix(strings.ReplaceAll(line, "[!", "[^"), "/")
		if _, err := path.Match(line, ""); err != nil {
			return nil, fmt.Errorf("line %d of %s is not a pattern", i+1, ignoreFile)
		}
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		r.parts = strings.Split(strings.TrimPrefix(path.Clean(line), "/"), "/")
		all = append(all, r)
	}
	return all, nil
}

// omits lets the last rule that matches decide.
func (all rules) omits(name string, folder bool) bool {
	parts := strings.Split(name, "/")
	for _, r := range slices.Backward(all) {
		if name != "." && (folder || !r.onFolder) && matches(r.parts, parts) {
			return !r.keeps
		}
	}
	return slices.Contains(clutter, path.Base(name))
}

func matches(pattern, name []string) bool {
	// reached[n] says that the pattern so far matches the first n parts of the name.
	reached := make([]bool, len(name)+1)
	reached[0] = true
	for at, part := range pattern {
		next := make([]bool, len(reached))
		next[0] = part == "**" && reached[0]
		for n, actual := range name {
			if part == "**" {
				// At the end it means what is inside a folder, and not the folder.
				next[n+1] = next[n] || reached[n] || reached[n+1] && at < len(pattern)-1
			} else if reached[n] {
				next[n+1], _ = path.Match(part, actual)
			}
		}
		reached = next
	}
	return reached[len(name)]
}
