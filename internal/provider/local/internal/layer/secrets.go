package layer

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// longestText bounds the files that are read. No key is longer, and no file of settings.
const longestText = 1 << 20

var (
	privateKey = lazy.Regexp(`(?m)^-----BEGIN [A-Z ]*PRIVATE KEY`)
	// secretText is a word that could be random, or one that announces a secret.
	secretText = lazy.Regexp(`(?i)[a-z0-9+]{12}|passw|secret|token|key`)
	// passwordHash finds an account that can be logged in to.
	passwordHash = lazy.Regexp(`(?m)^[^:\n]*:[!*]*[^:!*\n]`)
	accountFile  = lazy.Regexp(`^etc/g?shadow-?$`)
)

// findSecrets returns an error that names the files which no package ships and which seem to hold a
// secret: a private key, or else data or a password that not everyone may read.
func findSecrets(root *os.Root, known []string) error {
	harmless, err := shipped(root)
	if err != nil {
		return err
	}
	for _, name := range known {
		harmless[strings.TrimPrefix(path.Clean(name), "/")] = true
	}
	var suspects []string
	closed := map[string]bool{}
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || harmless[name] || !entry.IsDir() && !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if entry.IsDir() {
			closed[name] = name != "." && (closed[path.Dir(name)] || info.Mode()&0o001 == 0)
			return nil
		}
		private := closed[path.Dir(name)] || info.Mode()&0o004 == 0
		suspect := private
		if info.Size() <= longestText {
			var content []byte
			content, err = root.ReadFile(name)
			suspect = holdsSecret(name, content, private)
		}
		if suspect {
			suspects = append(suspects, "/"+name)
		}
		return err
	})
	if err != nil || len(suspects) == 0 {
		return err
	}
	const few = 3
	if more := len(suspects) - few; more > 0 {
		suspects = append(suspects[:few], fmt.Sprintf("and %d more files", more))
	}
	return fmt.Errorf(`machines would share what may be a secret in %s; list that under "unique" in the cacheable state, and make it in a later one`, strings.Join(suspects, ", "))
}

func holdsSecret(name string, content []byte, private bool) bool {
	switch {
	case accountFile().MatchString(name):
		return passwordHash().Match(content)
	case bytes.Contains(content, []byte("PRIVATE KEY")) && privateKey().Match(content):
		return true
	case !private:
		return false
	}
	for line := range bytes.Lines(content) {
		binary := bytes.ContainsFunc(line, func(r rune) bool { return r < '\t' || r == '\uFFFD' })
		if binary || !bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) && secretText().Match(line) {
			return true
		}
	}
	return false
}

// shipped returns the set of files that came in the layer's packages, but for their settings.
func shipped(root *os.Root) (map[string]bool, error) {
	names := map[string]bool{}
	lists, err := fs.Glob(root.FS(), "var/lib/dpkg/info/*.md5sums")
	for _, list := range lists {
		content, err := root.ReadFile(list)
		if err != nil {
			continue // the overlay's mark for a package that was removed
		}
		for line := range strings.Lines(string(content)) {
			if _, name, found := strings.Cut(strings.TrimSuffix(line, "\n"), "  "); found {
				// /bin and /lib are links into /usr.
				names[name], names["usr/"+name] = true, true
			}
		}
	}
	return names, err
}
