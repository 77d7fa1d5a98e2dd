package knowledgebase

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

const (
	defaultTimeout = 10 * time.Minute
	maxTimeout     = 24 * time.Hour
	maxStates      = 100
	rankOutput     = "rank"
)

func (r *reader) readLifecycle(top yamlfile.Fields) {
	c := r.component
	before := len(r.file.Problems)
	states := top.Get("states").Items()
	if len(states) == 0 || len(states) > maxStates {
		top.Get("states").Fail(fmt.Sprintf("a component must have from 1 to %d states", maxStates), `list them under "states", each with a name`)
		return
	}
	for _, item := range states {
		if state := r.readState(item); state.Name != "" {
			c.States = append(c.States, state)
			if !state.OnRequest || c.Goal == "" {
				c.Goal = state.Name
			}
		}
	}
	// A slip in a state would also show as a port or a requirement that no state names.
	if len(r.file.Problems) == before {
		r.checkCoverage()
	}
	c.Goal = cmp.Or(readReference(top.Get("goal"), "state", names(c.States)), c.Goal)
	for i := range c.Requires {
		c.Requires[i].Until = readReference(r.requirements[c.Requires[i].Name].Get("until"), "state", names(c.States))
	}
	c.Peers = r.readPeers(top.Get("peers"))
	c.AlwaysLeave = top.Get("always_leave").Bool()
	c.Drain = r.readActions(top.Get("drain"), place{})
	for _, entry := range top.Get("operations").Entries() {
		fields := entry.Value.Fields("summary", "actions", "timeout")
		fields.Get("actions").Require("list what the operation does")
		c.Operations = append(c.Operations, Operation{
			Name:    plainName.read(entry.Key),
			Summary: prose(fields.Get("summary")),
			Actions: r.readActions(fields.Get("actions"), place{}),
			Timeout: readTimeout(fields.Get("timeout")),
		})
	}
}

// readState returns a state with no name if it cannot join the tree.
func (r *reader) readState(n yamlfile.Node) State {
	c := r.component
	fields := n.Fields("name", "from", "on_request", "cacheable", "unique", "timeout", "needs", "serves", "enter", "leave", "check", "readings")
	if n.Kind() != yamlfile.Scalar {
		fields.Get("name").Require("give each state a name")
	}
	earlier := append([]string{Absent}, names(c.States)...)
	s := State{
		Name:      plainName.read(fields.Get("name")),
		From:      cmp.Or(readReference(fields.Get("from"), "earlier state", earlier), earlier[len(earlier)-1]),
		Needs:     readReferences(fields.Get("needs"), "requirement", names(c.Requires)),
		Serves:    readReferences(fields.Get("serves"), "port", names(c.Provides)),
		Timeout:   readTimeout(fields.Get("timeout")),
		Cacheable: fields.Get("cacheable").Bool(),
		At:        n.At,
	}
	if slices.Contains(earlier, s.Name) {
		fields.Get("name").Fail(fmt.Sprintf("there is already a state %q", s.Name), "choose another name")
		s.Name = ""
	}
	s.OnRequest = fields.Get("on_request").Bool()
	s.Unique = readUnique(fields.Get("unique"), s.Cacheable)
	s.Enter = r.readActions(fields.Get("enter"), place{state: s.Name, cached: s.Cacheable})
	s.Leave = r.readActions(fields.Get("leave"), place{state: s.Name})
	for _, a := range slices.Concat(s.Enter, s.Leave) {
		if a.Each != "" && !slices.Contains(s.Needs, a.Each) {
			r.file.Problems.Add(a.At, fmt.Sprintf("the state does not need %q, so has no providers of it", a.Each), `add it to the state's "needs"`)
		}
	}
	s.Check = r.readChecks(fields.Get("check"), place{state: s.Name})
	s.Readings = r.readReadings(fields.Get("readings"), place{state: s.Name})
	return s
}

func readTimeout(n yamlfile.Node) time.Duration {
	if !n.Given() {
		return defaultTimeout
	}
	timeout, err := time.ParseDuration(strings.NewReplacer(" ", "", "min", "m", "sec", "s").Replace(n.Name()))
	if err != nil || timeout <= 0 || timeout > maxTimeout {
		n.Fail(n.Label+" must be a time of at most 24h", "write it with a unit, as in 90s, 20m or 1h")
	}
	return timeout
}

func (r *reader) checkCoverage() {
	c := r.component
	for _, port := range c.Provides {
		if !slices.ContainsFunc(c.States, func(s State) bool { return slices.Contains(s.Serves, port.Name) }) {
			r.file.Problems.Add(port.At, fmt.Sprintf("no state serves the port %q", port.Name), `add it to the "serves" of a state`)
		}
	}
	for _, requirement := range c.Requires {
		if !slices.ContainsFunc(c.States, func(s State) bool { return slices.Contains(s.Needs, requirement.Name) }) {
			r.file.Problems.Add(requirement.At, fmt.Sprintf("no state needs the requirement %q", requirement.Name), `add it to the "needs" of a state`)
		}
	}
}

func (r *reader) readPeers(n yamlfile.Node) *Peers {
	if !n.Given() {
		return nil
	}
	fields := n.Fields("state", "rank")
	fields.Get("state").Require("name the state that replicas enter one at a time")
	peers := &Peers{State: readReference(fields.Get("state"), "state", names(r.component.States))}
	if rank := fields.Get("rank"); rank.Given() {
		peers.Rank = new(r.readAction(rank, place{state: peers.State}))
		if peers.Rank.Kind != RunScript {
			rank.Fail(`"rank" must run a script`, "write {run: SCRIPT}")
		}
		if !slices.Contains(peers.Rank.Outputs, rankOutput) {
			peers.Rank.Outputs = append(peers.Rank.Outputs, rankOutput)
		}
	}
	return peers
}

// readUnique reads the paths that are left out of a state's layer.
func readUnique(n yamlfile.Node, cacheable bool) []string {
	if n.Given() && !cacheable {
		n.Fail(`only a cacheable state can have "unique"`, `add "cacheable: true", or remove this`)
	}
	var paths []string
	for _, item := range n.Items() {
		cleaned := path.Clean(item.Token())
		if !path.IsAbs(cleaned) || cleaned == "/" {
			item.Fail("a unique file or folder must be an absolute path", `write one such as /etc/shop/secret`)
		}
		paths = append(paths, cleaned)
	}
	return paths
}
