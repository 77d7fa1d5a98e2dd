package toscaimport

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// names turns TOSCA's, which may be any text, into distinct ones that Lipari takes.
type names struct {
	separator string
	limit     int
	taken     map[string]bool
}

const longName = 64

func newNames(separator rune, limit int, reserved ...string) *names {
	n := &names{separator: string(separator), limit: limit, taken: map[string]bool{}}
	for _, name := range reserved {
		n.taken[name] = true
	}
	return n
}

func (n *names) take(text string) string {
	base := respell(text, n.separator)
	name := shorten(base, n.separator, n.limit)
	for i := 2; n.taken[name]; i++ {
		name = shorten(base+n.separator+strconv.Itoa(i), n.separator, n.limit)
	}
	n.taken[name] = true
	return name
}

// respell leaves alone what Lipari takes as it is, so that an export reads back under the same names.
func respell(text, separator string) string {
	if text != "" && text[0] >= 'a' && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789"+separator) == "" {
		return text
	}
	return spell(text, separator)
}

// spell keeps letters and digits, in lower case, and starts with a letter.
func spell(text, separator string) string {
	name := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), separator)
	if name == "" || name[0] < 'a' {
		return strings.TrimSuffix("n"+separator+name, separator)
	}
	return name
}

// shorten ends a long name with a hash, so that it does not depend on which other names there are.
func shorten(name, separator string, limit int) string {
	const digits = 6
	if len(name) <= limit {
		return name
	}
	return strings.TrimRight(name[:limit-digits-1], separator) + separator + digest(name)[:digits]
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// InputName is what the design calls an input, unless another one has that name already.
func InputName(name string) string { return shorten(respell(name, "_"), "_", longName) }

var notInVariable = lazy.Regexp(`[^A-Za-z0-9_]`)

// variableName is a name as a shell or a playbook can have it.
func variableName(name string) string {
	if name = notInVariable().ReplaceAllString(name, "_"); name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}

var secretName = lazy.Regexp(`(?i)pass(word|wd|phrase)|secret|credential|(^|[_.-])(pwd?|pass|token)$|(private|api|access)[_.-]?key$`)
