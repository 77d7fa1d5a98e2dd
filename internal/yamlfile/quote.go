package yamlfile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

var (
	plainText = lazy.Regexp(`^(?:[\pL/_](?:[\pL\pN/_.@+ -]*[\pL\pN/_.])?|0|[1-9][0-9]{0,8})$`)
	// Other YAML tools take these for something other than text.
	keywords = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}
)

// Quote writes UTF-8 text as a scalar on one line that reads back the same, as a key or a value,
// inside brackets or out. It adds quotes only where they may matter.
func Quote(text string) string {
	switch {
	case plainText().MatchString(text) && !slices.Contains(keywords, strings.ToLower(text)):
		return text
	case strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }):
		return strconv.Quote(text) // YAML's escapes include all of Go's.
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
