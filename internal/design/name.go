package design

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

var (
	namePattern = lazy.Regexp(`^[a-z][a-z0-9-]*$`)
	notInName   = lazy.Regexp(`[^a-z0-9]+`)
)

// CheckName says why a name cannot be that of a deployment or a service. Such names become parts
// of host names.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("a name cannot be empty")
	case name[0] < 'a' || name[0] > 'z':
		return errors.New("a name must start with a letter from a to z")
	case !namePattern().MatchString(name):
		return errors.New(`a name may hold only the letters a to z, digits and "-"`)
	case len(name) > MaxNameLength:
		return fmt.Errorf("a name may have at most %d characters", MaxNameLength)
	}
	return nil
}

// tidyName returns the name that text is closest to, or "".
func tidyName(text string) string {
	name := strings.Trim(notInName().ReplaceAllString(strings.ToLower(text), "-"), "-")
	if CheckName(name) != nil {
		return ""
	}
	return name
}

// nameFromFile returns "" unless the file's name is a usable name but for its case and separators.
func nameFromFile(file string) string {
	// Without an extension it may be a pipe, such as /dev/stdin.
	extension := filepath.Ext(file)
	stem := strings.ToLower(strings.TrimSuffix(filepath.Base(file), extension))
	name := strings.NewReplacer("_", "-", " ", "-", ".", "-").Replace(stem)
	if extension == "" || CheckName(name) != nil {
		return ""
	}
	return name
}

// readName returns "" if the node is empty or is not a name.
func readName(n yamlfile.Node) string {
	name := n.Name()
	if name == "" {
		return ""
	}
	err := CheckName(name)
	switch {
	case err == nil:
		return name
	case strings.ContainsAny(name, ":="):
		n.Fail("this is not a name", `write "key: value", with a space after the colon`)
	case strings.Contains(name, ","):
		n.Fail("this is not one name", "write a list in square brackets, as in [a, b]")
	case tidyName(name) != "":
		n.Fail(fmt.Sprintf("cannot use %s: %v", diag.Quote(name), err), fmt.Sprintf("did you mean %q?", tidyName(name)))
	default:
		n.Fail(fmt.Sprintf("cannot use %s: %v", diag.Quote(name), err), "choose another")
	}
	return ""
}
