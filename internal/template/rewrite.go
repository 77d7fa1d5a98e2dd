package template

import (
	"fmt"
	"strconv"
	"strings"
	"text/template/parse"
)

// A rewriter ends each printing pipeline of a tree with the escaper, and refuses those that stand
// where a literal would be misread.
type rewriter struct {
	text   string
	format Format
	at     place
	// loop is the place at the start of the innermost range.
	loop place
}

func insertEscapers(root *parse.ListNode, text string, f Format) error {
	r := rewriter{text: text, format: f, at: place{last: '\n'}}
	return r.list(root)
}

func (r *rewriter) list(list *parse.ListNode) error {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		if err := r.node(node); err != nil {
			return err
		}
	}
	return nil
}

func (r *rewriter) node(node parse.Node) error {
	switch node := node.(type) {
	case *parse.TextNode:
		r.at = r.at.after(r.format, string(node.Text))
		return nil
	case *parse.ActionNode:
		return r.action(node)
	case *parse.IfNode:
		return r.branch(&node.BranchNode)
	case *parse.WithNode:
		return r.branch(&node.BranchNode)
	case *parse.RangeNode:
		outer := r.loop
		r.loop = r.at
		defer func() { r.loop = outer }()
		return r.branch(&node.BranchNode)
	case *parse.BreakNode, *parse.ContinueNode:
		return r.rejoin(node, r.loop)
	}
	return r.fault(node, "a template cannot call another")
}

func (r *rewriter) action(action *parse.ActionNode) error {
	pipe := action.Pipe
	if len(pipe.Decl) > 0 {
		return nil
	}
	source := pipe.String()
	if objection := r.at.objection(r.format); objection != "" && !endsInWord(pipe) {
		return r.fault(action, fmt.Sprintf(
			"{{ %s }} stands %s, but a value brings its own quotes; move it out, build the whole text with printf, or use word",
			source, objection))
	}
	format := r.format
	if r.at.command {
		format = systemdCommand
	}
	pipe.Cmds = append(pipe.Cmds, &parse.CommandNode{NodeType: parse.NodeCommand, Pos: action.Pos, Args: []parse.Node{
		parse.NewIdentifier(escaperName).SetPos(action.Pos), stringNode(string(format), action.Pos), stringNode(source, action.Pos),
	}})
	r.at.escaped, r.at.last = false, 'x'
	return nil
}

// branch demands that both arms leave the reader in the same place, so that how a later value is
// read does not depend on a condition.
func (r *rewriter) branch(branch *parse.BranchNode) error {
	start := r.at
	if err := r.list(branch.ElseList); err != nil {
		return err
	}
	other := r.at
	r.at = start
	if err := r.list(branch.List); err != nil {
		return err
	}
	if branch.NodeType == parse.NodeRange {
		if err := r.rejoin(branch, start); err != nil {
			return err
		}
	}
	r.at.unsure = r.at.unsure || other.unsure || r.at.command != other.command
	other.command, other.unsure = r.at.command, r.at.unsure
	return r.rejoin(branch, other)
}

func (r *rewriter) rejoin(node parse.Node, start place) error {
	if !r.at.readsAlike(start) {
		return r.fault(node, "a quote, a comment or a unit's command must open and close within the same if, with or range")
	}
	return nil
}

func (r *rewriter) fault(node parse.Node, message string) error {
	return &Error{Line: 1 + strings.Count(r.text[:node.Position()], "\n"), Message: message}
}

func endsInWord(pipe *parse.PipeNode) bool {
	function, ok := pipe.Cmds[len(pipe.Cmds)-1].Args[0].(*parse.IdentifierNode)
	return ok && function.Ident == "word"
}

func stringNode(text string, at parse.Pos) *parse.StringNode {
	return &parse.StringNode{NodeType: parse.NodeString, Pos: at, Quoted: strconv.Quote(text), Text: text}
}
