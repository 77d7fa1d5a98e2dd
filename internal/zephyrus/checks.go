package zephyrus

import "fmt"

func checkVersion(version int) error {
	if version != 0 && version != 1 {
		return fmt.Errorf("it is of version %d, and only 0 and 1 are known", version)
	}
	return nil
}

// maxAmount keeps sums of resources and of costs exact.
const maxAmount = 1 << 44

func checkAmounts(owner string, amounts Map[int64]) error {
	for _, amount := range amounts {
		if amount < 0 || amount > maxAmount {
			return fmt.Errorf("%s has an amount of a resource outside 0 to %d", owner, int64(maxAmount))
		}
	}
	return nil
}

// names remembers what has been declared.
type names map[string]bool

func (seen names) declare(what, name string) error {
	switch {
	case name == "":
		return fmt.Errorf("a %s has no name", what)
	case seen[name]:
		return fmt.Errorf("%s %q is there twice", what, name)
	}
	seen[name] = true
	return nil
}
