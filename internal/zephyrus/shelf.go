package zephyrus

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/zephyrus/internal/install"
)

// A shelf is the part of a repository that a problem can reach, with its packages numbered.
type shelf struct {
	name    string
	all     map[string]*Package
	number  map[string]int
	reached []*Package
	// packages are set by seal, as is consuming if any of them takes a resource.
	packages  []install.Package
	consuming bool
}

func newShelf(r Repository) (s *shelf, err error) {
	if r.byName == nil {
		err = r.check()
	}
	return &shelf{name: r.Name, all: r.byName, number: map[string]int{}}, err
}

// take numbers those of the named packages that the repository has.
func (s *shelf) take(names ...string) []int {
	numbers := []int{}
	for _, name := range names {
		if _, taken := s.number[name]; !taken && s.all[name] != nil {
			s.number[name], s.reached = len(s.reached), append(s.reached, s.all[name])
		}
		if n, taken := s.number[name]; taken {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// spelling finds a package whatever the spaces in its name.
func (s *shelf) spelling(name string) (string, error) {
	if s.all[name] != nil {
		return name, nil
	}
	squeezed := strings.ReplaceAll(name, " ", "")
	for _, known := range Map[*Package](s.all).Keys() {
		if strings.ReplaceAll(known, " ", "") == squeezed {
			return known, nil
		}
	}
	return "", s.lacks(name)
}

func (s *shelf) lacks(name string) error {
	return fmt.Errorf("repository %q has no package %q", s.name, name)
}

// seal adds all that the packages taken so far depend on, and marks the resources that they take.
func (s *shelf) seal(taken Map[bool]) {
	for i := 0; i < len(s.reached); i++ {
		var p install.Package
		for _, options := range s.reached[i].Depend {
			p.Depend = append(p.Depend, s.take(options...))
		}
		for resource := range s.reached[i].Consume {
			taken[resource], s.consuming = true, true
		}
		s.packages = append(s.packages, p)
	}
	for i, p := range s.reached {
		for _, name := range p.Conflict {
			if j, reached := s.number[name]; reached && j != i {
				s.packages[i].Conflicts, s.packages[j].Conflicts = append(s.packages[i].Conflicts, j), append(s.packages[j].Conflicts, i)
			}
		}
	}
}

func (s *shelf) weigh(resources []string) {
	for i, p := range s.reached {
		if len(p.Consume) > 0 {
			s.packages[i].Uses = amounts(p.Consume, resources)
		}
	}
}

func (s *shelf) names(numbers []int) []string {
	names := make([]string, len(numbers))
	for i, n := range numbers {
		names[i] = s.reached[n].Name
	}
	slices.Sort(names)
	return names
}

func amounts(of Map[int64], resources []string) []int64 {
	amounts := make([]int64, len(resources))
	for r, resource := range resources {
		amounts[r] = of[resource]
	}
	return amounts
}
