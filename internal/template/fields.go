package template

import (
	"slices"
	"text/template/parse"
)

// A fieldFinder collects the chains of fields that a tree mentions.
type fieldFinder struct {
	found [][]string
}

// mentionedFields follows "with" and "index" with fixed keys. What a range or a variable of the
// template stands for is known only by the chain that was given to it.
func mentionedFields(root *parse.ListNode) [][]string {
	var f fieldFinder
	f.walk(root, []string{})
	return f.found
}

// walk takes the chain that dot stands for, which is nil if it is not known.
func (f *fieldFinder) walk(node parse.Node, dot []string) {
	if chain := chainOf(node, dot); len(chain) > 0 {
		if !slices.ContainsFunc(f.found, func(known []string) bool { return slices.Equal(known, chain) }) {
			f.found = append(f.found, chain)
		}
		return
	}
	switch node := node.(type) {
	case *parse.ListNode:
		f.walkAll(node.Nodes, dot)
	case *parse.ActionNode:
		f.walk(node.Pipe, dot)
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			f.walk(command, dot)
		}
	case *parse.CommandNode:
		f.walkAll(node.Args, dot)
	case *parse.ChainNode:
		f.walk(node.Node, dot)
	case *parse.IfNode:
		f.walkBranch(&node.BranchNode, dot, dot)
	case *parse.WithNode:
		f.walkBranch(&node.BranchNode, dot, chainOf(node.Pipe, dot))
	case *parse.RangeNode:
		f.walkBranch(&node.BranchNode, dot, nil)
	}
}

func (f *fieldFinder) walkAll(nodes []parse.Node, dot []string) {
	for _, node := range nodes {
		f.walk(node, dot)
	}
}

func (f *fieldFinder) walkBranch(branch *parse.BranchNode, dot, inner []string) {
	f.walk(branch.Pipe, dot)
	f.walk(branch.List, inner)
	if branch.ElseList != nil {
		f.walk(branch.ElseList, dot)
	}
}

// chainOf gives the chain that a node stands for, or nil if it is anything more than one.
func chainOf(node parse.Node, dot []string) []string {
	switch node := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return extend(dot, node.Ident...)
	case *parse.VariableNode:
		if node.Ident[0] == "$" {
			return node.Ident[1:]
		}
	case *parse.ChainNode:
		return extend(chainOf(node.Node, dot), node.Field...)
	case *parse.PipeNode:
		if len(node.Cmds) == 1 {
			return chainOf(node.Cmds[0], dot)
		}
	case *parse.CommandNode:
		return commandChain(node.Args, dot)
	}
	return nil
}

func commandChain(args []parse.Node, dot []string) []string {
	if len(args) == 1 {
		return chainOf(args[0], dot)
	}
	if function, ok := args[0].(*parse.IdentifierNode); !ok || function.Ident != "index" {
		return nil
	}
	chain := chainOf(args[1], dot)
	for _, arg := range args[2:] {
		key, ok := arg.(*parse.StringNode)
		if !ok {
			return nil
		}
		chain = extend(chain, key.Text)
	}
	return chain
}

func extend(chain []string, fields ...string) []string {
	if chain == nil {
		return nil
	}
	return slices.Concat(chain, fields)
}
