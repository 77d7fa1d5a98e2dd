package picture

import (
	"bytes"
	"fmt"
	"html"
	"strings"
)

// A canvas collects SVG elements. It uses no id, so a page can hold any number of pictures.
type canvas struct{ bytes.Buffer }

type box struct{ x, y, w, h int }

func (b box) right() int  { return b.x + b.w }
func (b box) bottom() int { return b.y + b.h }
func (b box) middle() int { return b.y + b.h/2 }
func (b box) centre() int { return b.x + b.w/2 }

// A font is a class of text, with its size in the style sheet.
type font struct {
	class string
	size  int
}

var (
	strongFont = font{"lp-strong", 14}
	nameFont   = font{"lp-name", 13}
	noteFont   = font{"lp-note", 12}
	portFont   = font{"lp-port", 11}
)

func (f font) with(class string) font { return font{f.class + " " + class, f.size} }

// width estimates generously, since the viewer chooses the typeface.
func (f font) width(s string) int {
	hundredths := 0
	for _, r := range s {
		switch {
		case strings.ContainsRune("ijlftr.,:·-() ", r):
			hundredths += 37
		case r >= 0x1100 || strings.ContainsRune("mwMW@", r):
			hundredths += 100
		case r >= 'A' && r <= 'Z':
			hundredths += 74
		default:
			hundredths += 63
		}
	}
	return hundredths * f.size / 100
}

// fit cuts text short to a width.
func (f font) fit(s string, width int) string {
	if f.width(s) <= width {
		return s
	}
	for at := range s {
		if f.width(s[:at]+"……") > width {
			return when(at > 0, s[:at]+"…")
		}
	}
	return s
}

func escaped(s string) string { return html.EscapeString(printable(s)) }

func (c *canvas) begin(view box, title, description, style string) {
	fmt.Fprintf(c, `<svg xmlns="http://www.w3.org/2000/svg" class="lp" role="img" aria-label="%s" viewBox="%d %d %d %d" width="%[4]d" height="%[5]d">`,
		escaped(title), view.x, view.y, view.w, view.h)
	fmt.Fprintf(c, "\n<title>%s</title><desc>%s</desc>\n", escaped(title), escaped(description))
	if style != "" {
		fmt.Fprintf(c, "<style>%s</style>\n", style)
		c.rect("lp-paper", view, 0)
	}
}

func (c *canvas) end() []byte {
	c.WriteString("</svg>\n")
	return c.Bytes()
}

// group draws elements that share a class and a tooltip.
func (c *canvas) group(class, tooltip string, draw func()) {
	fmt.Fprintf(c, `<g class="%s"><title>%s</title>`, class, escaped(tooltip))
	draw()
	c.WriteString("</g>\n")
}

func (c *canvas) rect(class string, b box, radius int) {
	fmt.Fprintf(c, `<rect class="%s" x="%d" y="%d" width="%d" height="%d" rx="%d"/>`, class, b.x, b.y, b.w, b.h, radius)
}

func (c *canvas) circle(class string, x, y, radius int) {
	fmt.Fprintf(c, `<circle class="%s" cx="%d" cy="%d" r="%d"/>`, class, x, y, radius)
}

func (c *canvas) path(class, data string) { fmt.Fprintf(c, `<path class="%s" d="%s"/>`, class, data) }

// text writes a line whose middle is at y.
func (c *canvas) text(f font, x, y int, s string) {
	if s != "" {
		fmt.Fprintf(c, `<text class="%s" x="%d" y="%d">%s</text>`, f.class, x, y+f.size/3, escaped(s))
	}
}

// uprightText writes a line from bottom to top, centred on a point.
func (c *canvas) uprightText(f font, x, y int, s string) {
	fmt.Fprintf(c, `<g transform="translate(%d %d) rotate(-90)">`, x, y)
	c.text(f.with("lp-centred"), 0, 0, s)
	c.WriteString("</g>")
}

// arrowhead has its tip at a point, and points along a unit vector.
func (c *canvas) arrowhead(x, y, dx, dy int) {
	c.path("lp-solid", fmt.Sprintf("M%d %dl%d %dl%d %dz", x, y, -8*dx-4*dy, -8*dy-4*dx, 8*dy, 8*dx))
}

// mark shows a phase by its shape as well as its colour. With no phase it is a plain dot.
func (c *canvas) mark(p Phase, x, y int) {
	switch p {
	case Waiting:
		c.circle("lp-waiting", x, y, 6)
	case Working:
		c.circle("lp-orbit", x, y, 6)
		c.circle("lp-working", x, y, 6)
	case Done:
		c.circle("lp-done", x, y, 7)
		c.path("lp-sign", fmt.Sprintf("M%d %dl2 2.5l4 -5", x-3, y))
	case Failed:
		c.rect("lp-failed", box{x - 7, y - 7, 14, 14}, 3)
		c.path("lp-sign", fmt.Sprintf("M%d %dl6 6m0 -6l-6 6", x-3, y-3))
	default:
		c.circle("lp-solid", x, y, 4)
	}
}
