package view

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// Layers shows a line for each layer, and their total.
func Layers(all []report.Layer, now time.Time, width int) []text.Line {
	if len(all) == 0 {
		return []text.Line{text.Plain("There are no layers.")}
	}
	rows := [][]text.Line{header("Layer", "Size", "Machines", "Expires", "Components")}
	for _, l := range all {
		size, holds := text.Plain(mebibytes(l.Size)), text.Plain(strings.Join(l.Components, ", "))
		if l.Error != "" {
			size, holds = text.Bad("failed"), text.Dotted(holds, text.Faint(l.Error))
		}
		rows = append(rows, []text.Line{text.Strong(l.ID), size, text.Plainf("%d", l.Machines), expiry(l.Expires.Sub(now)), holds})
	}
	return append(text.Table(width, 0, rows), text.Line{}, text.Plain(layerTotal(all)))
}

// Pruned says what was removed, and why the rest was not.
func Pruned(removed, kept []report.Layer) text.Line {
	sentences := []string{"Nothing to remove."}
	if len(removed) > 0 {
		sentences[0] = "Removed " + layerTotal(removed) + "."
	}
	unused := 0
	for _, l := range kept {
		if l.Machines == 0 {
			unused++
		}
	}
	if used := len(kept) - unused; used > 0 {
		sentences = append(sentences, fmt.Sprintf("Machines stand on %s.", units.Count(used, "layer")))
	}
	if unused > 0 {
		sentences = append(sentences, fmt.Sprintf("With --all, %s that can still be used would go too.", units.Count(unused, "layer")))
	}
	return text.Plain(strings.Join(sentences, " "))
}

func layerTotal(layers []report.Layer) string {
	var bytes int64
	for _, l := range layers {
		bytes += l.Size
	}
	return units.Count(len(layers), "layer") + ", " + mebibytes(bytes)
}

func mebibytes(bytes int64) string { return units.FormatSize(bytes >> 20 << 20) }

func expiry(left time.Duration) text.Line {
	switch {
	case left <= 0:
		return text.Caution("expired")
	case left < time.Hour:
		return text.Plainf("in %.0f min", math.Ceil(left.Minutes()))
	}
	return text.Plainf("in %.0f h", left.Hours())
}
