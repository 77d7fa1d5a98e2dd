package credentials

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

const maxFileBytes = 1 << 20

// A file is clouds.yaml, secure.yaml or clouds-public.yaml. Its path is empty if there is none.
type file struct {
	path     string
	Clouds   map[string]clouds.Cloud `yaml:"clouds"`
	Profiles map[string]clouds.Cloud `yaml:"public-clouds"`
}

// folders are where OpenStack's own client looks, in its order.
func folders() []string {
	list := []string{"."}
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		list = append(list, filepath.Join(config, "openstack"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		list = append(list, filepath.Join(home, ".config", "openstack"))
	}
	return append(list, "/etc/openstack")
}

// load reads the file that the variable names, or else the first with that stem in the folders.
func load(variable, stem string, folders []string) (file, error) {
	if path := os.Getenv(variable); path != "" {
		return read(path)
	}
	for _, folder := range folders {
		for _, extension := range []string{".yaml", ".yml"} {
			if f, err := read(filepath.Join(folder, stem+extension)); !errors.Is(err, fs.ErrNotExist) {
				return f, err
			}
		}
	}
	return file{}, nil
}

var lineNumber = lazy.Regexp(`\b(?:line |L)(\d+)[:.,)]`)

func read(path string) (file, error) {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	data, err := readBounded(path)
	if err != nil {
		return file{}, fmt.Errorf("cannot read OpenStack's credentials: %w", err)
	}
	f := file{path: path}
	if err := yaml.Unmarshal(data, &f); err != nil {
		// The parser quotes what it stumbles on, which may be a password, so only the place is told.
		place := ""
		if match := lineNumber().FindStringSubmatch(err.Error()); match != nil {
			place = " near line " + match[1]
		}
		return file{}, fmt.Errorf("cannot read %s: it is not valid%s; %s", path, place, advice(data))
	}
	return f, nil
}

func advice(faulty []byte) string {
	switch {
	case bytes.Contains(faulty, []byte("\n\t")):
		return "indent with spaces, not tabs"
	case bytes.ContainsRune(faulty, '\u00a0'):
		return "replace its no-break spaces with plain ones"
	case bytes.HasPrefix(faulty, []byte("```")):
		return "remove the lines of backquotes around it"
	}
	return "check its indentation, give each key once, and put quotes around a password with punctuation"
}

func readBounded(path string) ([]byte, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return data, err
}
