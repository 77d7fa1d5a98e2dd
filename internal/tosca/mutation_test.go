package tosca

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	word      = regexp.MustCompile(`[$\w.]+|\[[^\[\]{}\n]*\]|\{[^\[\]{}\n]*\}`)
	oddValues = []string{"", "[]", "{}", "null", "-1", "1e999", "''", "true", "[[]]", "[a, b]", "{a: b}", "SELF", "$value", "{get_input: a}", "{$get_input: a}", "UNBOUNDED"}
)

// Changing bytes at random mostly breaks the syntax. This changes words and lines, to reach the resolver.
func FuzzWords(f *testing.F) {
	names, _ := filepath.Glob("testdata/*valid/*.*ml")
	var texts []string
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		texts = append(texts, string(data))
	}
	for seed := range uint64(100) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := texts[random.IntN(len(texts))]
		for range 1 + random.IntN(3) {
			text = mutate(random, text)
		}
		checkVerdict(t, []byte(text))
	})
}

func mutate(random *rand.Rand, text string) string {
	spans := word.FindAllStringIndex(text, -1)
	if len(spans) == 0 {
		return text
	}
	at, other := spans[random.IntN(len(spans))], spans[random.IntN(len(spans))]
	switch random.IntN(5) {
	case 0:
		lines := strings.SplitAfter(text, "\n")
		i := random.IntN(len(lines))
		return strings.Join(slices.Delete(lines, i, i+1), "")
	case 1, 2:
		return text[:at[0]] + oddValues[random.IntN(len(oddValues))] + text[at[1]:]
	}
	return text[:at[0]] + text[other[0]:other[1]] + text[at[1]:]
}
