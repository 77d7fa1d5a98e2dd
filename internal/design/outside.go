package design

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// readOutside reads the port that a service provides from outside, and refuses the keys that only a
// service which Lipari runs can have.
func readOutside(s *Service, fields yamlfile.Fields) {
	n := fields.Get("outside")
	if !n.Written() || !n.Require("name the port that it provides, as in outside: PORT") {
		return
	}
	if n.Kind() != yamlfile.Scalar {
		n.Fail(`"outside" takes the name of one port`, `write outside: PORT, and give the address and credentials under "set"`)
		s.Name = ""
		return
	}
	s.Outside, s.ComponentAt = n.Name(), n.At
	for _, key := range serviceKeys {
		if other := fields.Get(key); key != "outside" && key != "set" && other.Written() {
			other.Fail(fmt.Sprintf("Lipari does not run an outside service, so it has no %q", key), "remove it")
		}
	}
}
