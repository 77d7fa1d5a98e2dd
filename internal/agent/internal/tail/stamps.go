package tail

import (
	"regexp"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
)

// dated gives each line the time that it states, or else that of the line before. The lines before
// the first that states one take that line's, so that sorting keeps them in their place. If none
// does, all have the time of the file.
func dated(source string, data []byte, modified time.Time, query agent.LogQuery) []agent.LogLine {
	texts := strings.Split(strings.ToValidUTF8(string(data), "\uFFFD"), "\n")
	if texts[len(texts)-1] == "" {
		texts = texts[:len(texts)-1]
	}
	if query.After == nil {
		texts = texts[max(len(texts)-query.Lines, 0):]
	}
	lines, last, found := make([]agent.LogLine, len(texts)), modified, false
	for i, text := range texts {
		if stated, ok := timeIn(text); ok {
			if !found {
				for before := range i {
					lines[before].Time = stated
				}
			}
			last, found = stated, true
		}
		lines[i] = agent.LogLine{Time: last, Source: source, Text: strings.TrimSuffix(text, "\r")}
	}
	return lines
}

var stamps = []struct {
	pattern *regexp.Regexp
	layout  string
}{
	{regexp.MustCompile(`\d\d/\w{3}/\d{4}(:\d\d){3} [+-]\d{4}`), "02/Jan/2006:15:04:05 -0700"},
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)`), time.RFC3339},
	{regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?`), time.DateTime},
	{regexp.MustCompile(`\d{4}/\d\d/\d\d \d\d:\d\d:\d\d`), "2006/01/02 15:04:05"},
	{regexp.MustCompile(`\w{3} \d\d [\d:.]{8,} \d{4}`), "Jan 02 15:04:05 2006"},
	{regexp.MustCompile(`\d\d \w{3} \d{4} [\d:.]{8,}`), "02 Jan 2006 15:04:05"},
	{regexp.MustCompile(`\d\d-\w{3}-\d{4} [\d:]{8}`), "02-Jan-2006 15:04:05"},
}

// timeIn takes the first stamp near the start, where a program puts its own. A later one is quoted.
func timeIn(text string) (stated time.Time, found bool) {
	const near = 100
	text = text[:min(len(text), near)]
	first := len(text)
	for _, stamp := range stamps {
		at := stamp.pattern.FindStringIndex(text)
		if at == nil || at[0] >= first {
			continue
		}
		if parsed, err := time.ParseInLocation(stamp.layout, text[at[0]:at[1]], time.Local); err == nil {
			stated, found, first = parsed, true, at[0]
		}
	}
	return stated, found
}
