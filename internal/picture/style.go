package picture

import (
	_ "embed" // for the style sheet
	"strings"
)

//go:embed rules.css
var rules string

// hues is the number of colours that tell services apart. None is red or green, which mean health.
const hues = 7

var palette = []struct{ name, light, dark string }{
	{"paper", "#ffffff", "#11161d"},
	{"tray", "#e8ecf3", "#19212c"},
	{"card", "#ffffff", "#1f2733"},
	{"edge", "#ccd4df", "#3a4657"},
	{"ink", "#1a2433", "#e7ecf3"},
	{"faint", "#566377", "#a2aebf"},
	{"good", "#17804a", "#4cc98a"},
	{"bad", "#c62f35", "#ff8587"},
	{"busy", "#1f66d6", "#74adff"},
	{"caution", "#8f5a00", "#f0bc5e"},
	{"hue0", "#6d4bd1", "#b09bff"},
	{"hue1", "#1f66d6", "#74adff"},
	{"hue2", "#b03a8c", "#f08fd2"},
	{"hue3", "#0a7785", "#52cbd9"},
	{"hue4", "#6b7210", "#c3cc5c"},
	{"hue5", "#a85a08", "#f2ab5c"},
	{"hue6", "#4c5fa3", "#a3b2e8"},
}

// CSS styles every picture that is inline in a page. It follows the reader's colour scheme, unless an
// ancestor has data-theme="light" or "dark". A page can set any --lp-* variable on .lp.
var CSS = ".lp{" + variables(false) + "}\n" +
	"@media (prefers-color-scheme:dark){.lp{" + variables(true) + "}}\n" +
	":where([data-theme=light]) .lp{" + variables(false) + "}\n" +
	":where([data-theme=dark]) .lp{" + variables(true) + "}\n" +
	".lp{display:block;width:100%;max-width:540px;height:auto;margin-inline:auto}\n" + rules

// fileCSS has no variables, which many programs that open SVG files do not know.
var fileCSS = resolved(false) + "@media (prefers-color-scheme:dark){\n" + resolved(true) + "}\n"

func colour(i int, dark bool) string {
	if dark {
		return palette[i].dark
	}
	return palette[i].light
}

func variables(dark bool) string {
	var out strings.Builder
	for i, c := range palette {
		out.WriteString("--lp-" + c.name + ":" + colour(i, dark) + ";")
	}
	return out.String()
}

func resolved(dark bool) string {
	out := rules
	for i, c := range palette {
		out = strings.ReplaceAll(out, "var(--lp-"+c.name+")", colour(i, dark))
	}
	return out
}
