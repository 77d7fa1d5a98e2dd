package picture

import (
	"fmt"
	"strings"
)

// DOT writes the picture for Graphviz: a cluster for each group of alike machines, and a node for
// each service in it.
func DOT(in Input) []byte {
	m := gather(in)
	out := fmt.Appendf(nil, `digraph deployment {
  graph [label=%s, labelloc=t, fontname="sans-serif", style=rounded, color=gray60];
  node [shape=box, style="rounded,filled", fillcolor=gray95, color=gray60, fontname="sans-serif"];
  edge [fontname="sans-serif", fontsize=10, color=gray40];
`, quoted(m.heading()))
	for i, g := range m.groups {
		out = fmt.Appendf(out, "  subgraph cluster_%d {\n    label=%s;\n", i, quoted(m.describeMachines(g.machines)))
		for _, r := range g.rows {
			out = fmt.Appendf(out, "    n%d [label=%s];\n", r.index, quoted(dotted(r.label(), m.describeLive(r.instances))))
		}
		if len(g.rows) == 0 {
			out = fmt.Appendf(out, "    empty%d [style=invis];\n", i) // Graphviz drops a cluster with no node
		}
		out = append(out, "  }\n"...)
	}
	if len(m.public) > 0 {
		out = fmt.Appendf(out, "  public [label=%s, shape=oval];\n", quoted(m.publicLabel()))
	}
	for _, r := range m.public {
		out = fmt.Appendf(out, "  public -> n%d;\n", r.index)
	}
	for _, b := range m.bundles {
		for _, l := range b.links {
			out = fmt.Appendf(out, "  n%d -> n%d [label=%s];\n", l.from.index, l.to.index, quoted(b.port))
		}
	}
	return append(out, "}\n"...)
}

// Graphviz reads both backslash escapes and HTML entities in a label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func quoted(s string) string { return `"` + dotEscapes.Replace(printable(s)) + `"` }
