package docs

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const repository = "../.."

// A page is a Markdown file, split into fenced blocks and the rest.
type page struct {
	path   string
	blocks []block
	// prose has a line for each of the file's. Those of fenced blocks are empty.
	prose []string
}

type block struct {
	page, language, text string
	line                 int
}

func (b block) String() string { return fmt.Sprintf("%s:%d", b.page, b.line) }

func pages(t *testing.T) []page {
	t.Helper()
	all := []page{readPage(t, "README.md")}
	must(t, fs.WalkDir(os.DirFS(repository), "docs", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			all = append(all, readPage(t, path))
		}
		return err
	}))
	return all
}

var opening = regexp.MustCompile("^( *)(```+|~~~+) *(\\S*)")

func readPage(t *testing.T, path string) page {
	t.Helper()
	p := page{path: path, prose: strings.Split(read(t, repository, path), "\n")}
	var indent, fence string
	for i, line := range p.prose {
		switch opened := opening.FindStringSubmatch(line); {
		case fence != "" && strings.TrimSpace(line) == fence:
			fence = ""
		case fence != "":
			p.blocks[len(p.blocks)-1].text += strings.TrimPrefix(line, indent) + "\n"
		case opened != nil:
			indent, fence = opened[1], opened[2]
			p.blocks = append(p.blocks, block{page: path, language: opened[3], line: i + 1})
		case strings.HasPrefix(line, "    ") && i > 0 && p.prose[i-1] == "":
			t.Fatalf("%s:%d: an indented block would escape the checks; put it between fences", path, i+1)
		default:
			continue
		}
		p.prose[i] = ""
	}
	if fence != "" {
		t.Fatalf("%s: the fence is not closed", p.blocks[len(p.blocks)-1])
	}
	return p
}

// each calls visit with the first group of each match in the prose, and says where that is.
func (p page) each(pattern *regexp.Regexp, visit func(at, text string)) {
	prose := strings.Join(p.prose, "\n")
	for _, match := range pattern.FindAllStringSubmatchIndex(prose, -1) {
		visit(fmt.Sprintf("%s:%d", p.path, 1+strings.Count(prose[:match[0]], "\n")), prose[match[2]:match[3]])
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
