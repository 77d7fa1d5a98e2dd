package builder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
)

// askName comes last, so that its default can follow what was chosen. A deployment keeps its name.
func (d *dialogue) askName() {
	if d.Design.Name != "" {
		return
	}
	d.Design.Name = d.ask(design.Question{
		ID: "name", Kind: design.AskText, Text: "What is this deployment called?",
		Help:    "You use the name in commands, as in \"lipari status NAME\". It takes lower-case letters, digits and \"-\".",
		Default: d.freeName(),
		Parse: func(answer string) (string, error) {
			name := strings.ToLower(strings.Join(strings.Fields(answer), "-"))
			if slices.Contains(d.Facts.Taken, name) {
				return "", fmt.Errorf("there is already a deployment called %q; choose another name", name)
			}
			return name, design.CheckName(name)
		},
	})
}

// freeName is that of the most featured service, with a number if a deployment has it already.
func (d *dialogue) freeName() string {
	base, best := "site", -1
	for _, s := range d.resolve().Services {
		if s.Component.Featured > best {
			base, best = s.Name, s.Component.Featured
		}
	}
	name := base
	for n := 2; slices.Contains(d.Facts.Taken, name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}
