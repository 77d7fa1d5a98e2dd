// Package testseed makes a package's property tests draw the same cases on every run.
// Flags on the command line are parsed later, and so still win.
package testseed

import (
	"flag"
	"os"
	"strconv"
	"testing"
)

// Main seeds rapid, runs the tests and exits.
func Main(m *testing.M) {
	set("rapid.seed", "1")
	os.Exit(m.Run())
}

// MainWith is Main with so many cases for each property, and no file written for one that fails.
func MainWith(m *testing.M, cases int) {
	set("rapid.checks", strconv.Itoa(cases))
	set("rapid.nofailfile", "true")
	Main(m)
}

func set(name, value string) {
	if err := flag.Set(name, value); err != nil {
		panic(err)
	}
}
