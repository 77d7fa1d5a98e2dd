//go:build !linux

package supervisor

import "errors"

// Run does what the program's arguments ask.
func Run([]string) error { return errors.New("local machines need Linux") }
