// Package lazy puts off work that few commands need, so that all of them start sooner.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp compiles a pattern when it is first used. A test compiles it at once, so that a faulty one is found.
func Regexp(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
