package knowledgebase

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A Resource is what a MakeResource action keeps on a cloud. It is its own check, and is removed
// when its state is left or its binding undone.
type Resource struct {
	Kind string
	With []Setting
	// Identity names the settings that say which resource is meant.
	Identity []string
}

// A resourceKind lists the settings that a cloud takes for one kind, and what it gives back.
type resourceKind struct{ identity, settings, outputs string }

var resourceKinds = map[string]resourceKind{
	"bucket":       {"name", "versioning", "name arn"},
	"website":      {"name", "files index error uses", "name arn url"},
	"queue":        {"name", "visibility_timeout retention delay", "name arn queue_url"},
	"table":        {"name", "key key_type sort_key sort_key_type", "name arn stream"},
	"function":     {"name", "files runtime handler memory timeout environment uses", "name arn role"},
	"api":          {"", "cors issuer audience", "id url authorizer"},
	"rule":         {"", "expression enabled", "name arn"},
	"user-pool":    {"", "self_signup password_length", "id arn client_id issuer"},
	"credentials":  {"", "arn access", "access_key_id secret_access_key region endpoint"},
	"notification": {"bucket function", "type prefix suffix", ""},
	"poller":       {"source function role", "batch_size start", ""},
	"route":        {"api function route", "authorizer", ""},
	"rule-target":  {"rule function", "input", ""},
	"destination":  {"source function role result", "", ""},
}

func (r *reader) readResource(a *Action, fields yamlfile.Fields, where place) {
	name := fields.Get(string(MakeResource)).OneOf(slices.Sorted(maps.Keys(resourceKinds))...)
	kind, entries := resourceKinds[name], fields.Get("with").Entries()
	a.Resource = &Resource{Kind: name, With: r.readSettings(entries, valueName, where), Identity: strings.Fields(kind.identity)}
	r.readOutputs(a, fields, where)
	if name == "" {
		return
	}
	known := strings.Fields(kind.identity + " " + kind.settings)
	for _, entry := range entries {
		if !slices.Contains(known, entry.Name) {
			entry.Key.Fail(fmt.Sprintf("a %s has no setting %s", name, diag.Quote(entry.Name)), diag.Suggest(entry.Name, known))
		}
	}
	for _, item := range slices.Concat(fields.Get("outputs").Items(), fields.Get("secret_outputs").Items()) {
		readReference(item, "output of a "+name, strings.Fields(kind.outputs))
	}
}

// readManaged reads the cloud that hosts a component, and refuses what only a machine can have.
func (r *reader) readManaged(top yamlfile.Fields) {
	c := r.component
	if c.Managed = top.Get("managed").OneOf("aws"); c.Managed == "" {
		return
	}
	for _, key := range []string{"systems", "architectures", "resources", "machine", "listens", "conflicts", "replicas", "peers", "drain", "operations"} {
		if n := top.Get(key); n.Written() {
			n.Fail(fmt.Sprintf("a managed component has no machine, and so no %q", key), "remove it")
		}
	}
}

// checkHost refuses an action or a check that the component's host cannot carry out.
func (r *reader) checkHost(n yamlfile.Node, onCloud bool) {
	switch managed := r.component.Managed != ""; {
	case managed && !onCloud:
		n.Fail("a managed component has no machine to do this on", `use only "cloud" actions, which check themselves`)
	case onCloud && !managed:
		n.Fail(`only a managed component can have a "cloud" action`, `add "managed: aws"`)
	}
}
