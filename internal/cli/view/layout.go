package view

import "github.com/lipari-deploy/lipari/internal/cli/text"

// margin is the indent of what stands under a heading.
const margin = 2

// section puts a gap and a heading before lines, unless there are none.
func section(heading string, lines []text.Line) []text.Line {
	if len(lines) == 0 {
		return nil
	}
	return append([]text.Line{{}, text.Strong(heading)}, lines...)
}

func bullets(width int, mark text.Line, items []string) []text.Line {
	var lines []text.Line
	for _, item := range items {
		lines = append(lines, text.Hang(width, text.Join(text.Spaces(margin), mark, text.Spaces(1)), text.Split(text.Plain, item)...)...)
	}
	return lines
}

// Warnings lists what a user should know before a run.
func Warnings(warnings []string, width int) []text.Line {
	return bullets(width, text.Caution("!"), warnings)
}

func header(names ...string) []text.Line {
	row := make([]text.Line, len(names))
	for i, name := range names {
		row[i] = text.Faint(name)
	}
	return row
}

// alike gathers items that have the same key, in the order in which the keys first appear.
func alike[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	index := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
