package docs

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/cli"
)

var (
	link       = regexp.MustCompile(`\]\(([^)\s:]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ +(.*)$`)
	notInSlug  = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
	span       = regexp.MustCompile("`([^`]+)`")
	sourcePath = regexp.MustCompile(`^(\./)?(bench|cmd|docs|examples|internal|packaging|scripts|test)/[\w./*-]*$`)
)

func (p page) anchors() []string {
	var anchors []string
	seen := map[string]int{}
	p.each(heading, func(_, title string) {
		slug := strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
		if seen[slug]++; seen[slug] > 1 {
			slug = fmt.Sprintf("%s-%d", slug, seen[slug]-1)
		}
		anchors = append(anchors, slug)
	})
	return anchors
}

func TestLinksLeadSomewhereAndToEveryPage(t *testing.T) {
	all, anchors, linked := pages(t), map[string][]string{}, map[string]bool{"README.md": true}
	for _, p := range all {
		anchors[p.path] = p.anchors()
	}
	for _, p := range all {
		p.each(link, func(at, to string) {
			file, anchor, _ := strings.Cut(to, "#")
			if file == "" {
				file = p.path
			} else {
				file = path.Join(path.Dir(p.path), file)
				linked[file] = true
			}
			if !inRepository(file) {
				t.Errorf("%s: the link leads to %s, which does not exist", at, file)
			} else if anchor != "" && !slices.Contains(anchors[file], anchor) {
				t.Errorf("%s: %s has no heading #%s; it has %s", at, file, anchor, strings.Join(anchors[file], ", "))
			}
		})
	}
	for _, p := range all {
		if !linked[p.path] {
			t.Errorf("nothing links to %s; add it to the table in README.md", p.path)
		}
	}
}

func TestProseNamesRealCommandsFlagsAndFiles(t *testing.T) {
	root := cli.Command()
	flags := allFlags(root)
	for _, p := range pages(t) {
		p.each(span, func(at, text string) {
			words := strings.Fields(text)
			var err error
			switch {
			case len(words) == 0:
			case words[0] == "lipari":
				err = checkMention(root, words[1:])
			case isCommand(root, words[0]) && strings.Contains(text, " --"):
				err = checkMention(root, words)
			case strings.HasPrefix(text, "--") && text != "---":
				if name, _, _ := strings.Cut(words[0][2:], "="); name != "" && !flags[name] {
					err = fmt.Errorf("no command has the flag --%s; if it is another program's, name that program before it", name)
				}
			default:
				err = checkSources(t, words)
			}
			if err != nil {
				t.Errorf("%s: `%s`: %v", at, text, err)
			}
		})
	}
}

// checkSources looks for the files and the target of make that the words name.
func checkSources(t *testing.T, words []string) error {
	for _, word := range words {
		if sourcePath.MatchString(word) && !inRepository(strings.TrimSuffix(word, "/...")) {
			return fmt.Errorf("the repository has no %s", word)
		}
	}
	if len(words) > 1 && words[0] == "make" {
		if !regexp.MustCompile(`(?m)^([\w-]+ )*` + regexp.QuoteMeta(words[1]) + `( [\w-]+)*:`).MatchString(read(t, repository, "Makefile")) {
			return fmt.Errorf("the Makefile has no target %s", words[1])
		}
	}
	return nil
}

func inRepository(pattern string) bool {
	found, _ := filepath.Glob(filepath.Join(repository, pattern))
	return len(found) > 0
}
