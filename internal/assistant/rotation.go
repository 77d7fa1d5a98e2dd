package assistant

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/filler"
)

// without forgets the named values, so that they are generated again.
func without(values *filler.Values, names []string) *filler.Values {
	if len(names) == 0 {
		return values
	}
	return filler.NewValues(slices.DeleteFunc(slices.Clone(values.All()), func(v filler.Value) bool {
		return slices.ContainsFunc(names, func(name string) bool { return normal(name) == v.Name })
	}))
}

// checkRotation refuses to rotate what Lipari does not generate.
func checkRotation(values *filler.Values, names []string) error {
	var problems diag.List
	for _, name := range names {
		switch v, known := values.Get(normal(name)); {
		case v.Name == "":
			problems.Add(diag.Position{}, "there is no secret "+name+" to rotate", diag.Suggest(name, generatedNames(values)))
		case opensBackups(v):
			problems.Add(diag.Position{}, "cannot rotate "+v.Name+", which opens the backups so far", `add one with "restic key add", and give that in the design`)
		case known && v.Origin == filler.FromDesign:
			problems.Add(diag.Position{}, "cannot rotate "+v.Name+", which the design sets", "change it there")
		case v.Origin != filler.FromGenerator:
			problems.Add(diag.Position{}, "cannot rotate "+v.Name+", which is not a generated secret", "give it a new value instead")
		}
	}
	return problems.Err()
}

func generatedNames(values *filler.Values) []string {
	var names []string
	for _, v := range values.All() {
		if v.Origin == filler.FromGenerator && !opensBackups(v) {
			names = append(names, v.Name)
		}
	}
	return names
}
