package yamlfile

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/units"
)

// An extent is the cost of a node with its aliases written out.
type extent struct{ bytes, depth, values int }

// A surveyor visits each node once, so it measures an alias bomb without setting it off.
type surveyor struct {
	file     *File
	limits   Limits
	anchored map[*yaml.Node]extent
}

// survey refuses a document that is past the limits, or whose structure is not what it looks like.
func (f *File) survey(limits Limits) error {
	s := surveyor{file: f, limits: limits, anchored: map[*yaml.Node]extent{}}
	_, err := s.measure(f.root, 0)
	return err
}

func (s *surveyor) measure(n *yaml.Node, above int) (extent, error) {
	at := s.file.position(n.Line, n.Column)
	total := extent{bytes: len(n.Value), values: 1}
	switch n.Kind {
	case yaml.AliasNode:
		var finished bool
		if total, finished = s.anchored[n.Alias]; !finished {
			return total, diag.Error(at, "this alias refers to something that holds it", "write the value out")
		}
		s.file.aliased[n.Alias] = true
	case yaml.MappingNode, yaml.SequenceNode:
		total.depth = 1
	default:
		if err := s.checkSpaces(n); err != nil {
			return total, err
		}
	}
	if above+total.depth > s.limits.Depth {
		return total, tooDeep(at, s.limits)
	}
	for _, child := range n.Content {
		part, err := s.measure(child, above+1)
		if err != nil {
			return total, err
		}
		total = extent{total.bytes + part.bytes, max(total.depth, part.depth+1), total.values + part.values}
		if total.values > s.limits.Values || total.bytes > s.limits.Bytes {
			return total, diag.Error(s.file.position(child.Line, child.Column),
				fmt.Sprintf("with any aliases written out, the file is past the limit of %d values or %s",
					s.limits.Values, units.FormatSize(int64(s.limits.Bytes))), "make it smaller")
		}
	}
	if n.Anchor != "" {
		s.anchored[n] = total
	}
	return total, nil
}

// checkSpaces refuses an unquoted scalar with an odd space at either end, as that was meant to
// indent or to separate.
func (s *surveyor) checkSpaces(n *yaml.Node) error {
	first, _ := utf8.DecodeRuneInString(n.Value)
	last, _ := utf8.DecodeLastRuneInString(n.Value)
	if n.Style != 0 || !isOddSpace(first) && !isOddSpace(last) {
		return nil
	}
	return diag.Error(s.file.oddSpaceIn(n), oddSpace, retypeSpace)
}

func (f *File) oddSpaceIn(n *yaml.Node) diag.Position {
	return f.position(n.Line, n.Column+max(slices.IndexFunc(f.rest(n.Line, n.Column), isOddSpace), 0))
}
