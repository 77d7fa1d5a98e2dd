package knowledgebase

import "github.com/lipari-deploy/lipari/internal/yamlfile"

func (r *reader) readEverywhere(top yamlfile.Fields) {
	if r.component.Everywhere = top.Get("everywhere").Bool(); !r.component.Everywhere {
		return
	}
	for _, key := range []string{"replicas", "managed", "peers"} {
		if n := top.Get(key); n.Given() {
			n.Fail("a component that runs everywhere comes and goes with the machines, so it takes no "+n.Label, "remove one of the two keys")
		}
	}
}
