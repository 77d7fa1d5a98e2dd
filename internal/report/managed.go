package report

import "slices"

// ByUse stands where a managed machine's offer would.
const ByUse = "priced by use"

// CountMachines counts those that are real.
func CountMachines(machines []Machine) int {
	n := 0
	for _, m := range machines {
		if !m.Managed {
			n++
		}
	}
	return n
}

// AnyManaged reports whether there is a cost besides that of the real machines.
func AnyManaged(machines []Machine) bool {
	return slices.ContainsFunc(machines, func(m Machine) bool { return m.Managed })
}

// Price completes the words for what some machines cost with what is priced by use.
func Price(machines []Machine, words string) string {
	switch {
	case !AnyManaged(machines):
		return words
	case CountMachines(machines) == 0:
		return ByUse
	}
	return words + ", plus services " + ByUse
}
