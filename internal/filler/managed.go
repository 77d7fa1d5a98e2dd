package filler

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// reservedByLambda lists the names that a function's environment cannot have.
var reservedByLambda = strings.Fields(`
	_HANDLER _X_AMZN_TRACE_ID AWS_ACCESS_KEY AWS_ACCESS_KEY_ID AWS_DEFAULT_REGION AWS_EXECUTION_ENV
	AWS_LAMBDA_FUNCTION_MEMORY_SIZE AWS_LAMBDA_FUNCTION_NAME AWS_LAMBDA_FUNCTION_VERSION
	AWS_LAMBDA_INITIALIZATION_TYPE AWS_LAMBDA_LOG_GROUP_NAME AWS_LAMBDA_LOG_STREAM_NAME
	AWS_LAMBDA_MAX_CONCURRENCY AWS_LAMBDA_METADATA_API AWS_LAMBDA_METADATA_TOKEN AWS_LAMBDA_RUNTIME_API
	AWS_REGION AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN LAMBDA_RUNTIME_DIR LAMBDA_TASK_ROOT`)

// checkManaged reports what AWS would refuse of a service and of its events, as far as the values
// are known. It goes by the kinds of resources, so it also holds for a user's own components.
func (f *filling) checkManaged(s *topology.Service) {
	if !s.Managed() {
		return
	}
	f.checkEnvironment(s)
	var notifications []notification
	for _, l := range s.Clients {
		if l.Provider != s {
			continue
		}
		bind := l.Port().Bind
		if resourceIn(bind, "poller") != nil {
			f.checkVisibility(l)
		}
		if input := f.cloudSetting(s, l, resourceIn(bind, "rule-target"), "input"); input.text != "" && !json.Valid([]byte(input.text)) {
			f.problems.Add(input.at, fmt.Sprintf("the input of %s is not JSON, and a schedule sends nothing else", linkName(l)),
				`write it as JSON in single quotes, such as '{"full": true}' or '"text"'`)
		}
		if r := resourceIn(bind, "notification"); r != nil {
			kind, prefix, suffix := f.cloudSetting(s, l, r, "type"), f.cloudSetting(s, l, r, "prefix"), f.cloudSetting(s, l, r, "suffix")
			if kind.known && prefix.known && suffix.known {
				notifications = append(notifications, notification{l, filter{kind.text, prefix.text, suffix.text}})
			}
		}
	}
	f.checkOverlaps(notifications)
}

func (f *filling) checkEnvironment(s *topology.Service) {
	function := resourceOf(s, "function")
	if function == nil {
		return
	}
	environment := f.cloudSetting(s, nil, function, "environment")
	for line := range strings.Lines(environment.text) {
		if name, _, _ := strings.Cut(line, "="); slices.Contains(reservedByLambda, name) {
			f.problems.Add(environment.at, fmt.Sprintf("the environment of %s has %s, a name that Lambda reserves", s.Name, name),
				"remove it, since Lambda sets it, or choose another name")
		}
	}
	for _, l := range s.Links {
		stem := strings.ToUpper(strings.ReplaceAll(l.Requirement.Name, "-", "_")) + "_"
		for _, name := range reservedByLambda {
			if key, found := strings.CutPrefix(name, stem); found && givesAddress(l.Port(), strings.ToLower(key)) {
				f.problems.Add(position(l), fmt.Sprintf("%s would put %s in the environment, a name that Lambda reserves", linkName(l), name),
					fmt.Sprintf(`use it under another name, as in "use: {other: %s}"`, l.Provider.Name))
			}
		}
	}
}

// givesAddress reports whether the addresses that a port returns, as KEY=VALUE, include the key.
func givesAddress(port *knowledgebase.Port, key string) bool {
	addresses, scope := templateOf(port.Returns, "addresses"), &template.Scope{Out: template.Values{}}
	for _, field := range addresses.Fields() {
		scope.Out[field[len(field)-1]] = ""
	}
	text, err := addresses.Render(scope)
	return err == nil && strings.Contains(" "+text, " "+key+"=")
}

func (f *filling) checkVisibility(l *topology.Link) {
	queue, function := l.Provider, l.Requirer
	hidden, queueErr := strconv.Atoi(f.cloudSetting(queue, nil, resourceOf(queue, "queue"), "visibility_timeout").text)
	timeout, functionErr := strconv.Atoi(f.cloudSetting(function, nil, resourceOf(function, "function"), "timeout").text)
	if queueErr == nil && functionErr == nil && timeout > hidden {
		f.problems.Add(position(l),
			fmt.Sprintf("the timeout of %s, %d s, is above the visibility_timeout of %s, %d s, so Lambda would not let the queue call it",
				function.Name, timeout, queue.Name, hidden),
			fmt.Sprintf("raise the visibility_timeout to at least %d (AWS advises %d), or lower the timeout", timeout, 6*timeout))
	}
}

// A filter says for which changes to which objects a bucket calls a function.
type filter struct{ kind, prefix, suffix string }

type notification struct {
	link *topology.Link
	filter
}

// checkOverlaps refuses two events of a bucket that one change to one object could both match.
func (f *filling) checkOverlaps(all []notification) {
	slices.SortStableFunc(all, func(a, b notification) int { return cmp.Compare(a.prefix, b.prefix) })
	var wider []notification // those whose prefix begins the present one
	for _, n := range all {
		for len(wider) > 0 && !strings.HasPrefix(n.prefix, wider[len(wider)-1].prefix) {
			wider = wider[:len(wider)-1]
		}
		i := slices.IndexFunc(wider, func(w notification) bool {
			return (covers(w.kind, n.kind) || covers(n.kind, w.kind)) && (strings.HasSuffix(w.suffix, n.suffix) || strings.HasSuffix(n.suffix, w.suffix))
		})
		// checkDistinct reports two that are the same.
		if i >= 0 && (wider[i].filter != n.filter || len(n.link.Port().Distinct) == 0) {
			f.problems.Add(position(n.link),
				fmt.Sprintf("%s overlaps %s: one object in %s could match both, which S3 refuses", linkName(n.link), linkName(wider[i].link), n.link.Provider.Name),
				`give them prefixes of which neither begins the other, suffixes of which neither ends the other, or separate types ("created" covers put, post and copy)`)
		}
		wider = append(wider, n)
	}
}

func covers(kind, other string) bool { return kind == other || kind == "created" && other != "removed" }

// A foreseen is a resource's setting before the run. Its text is empty unless it is known.
type foreseen struct {
	text  string
	known bool
	// at is where the design gives the value, or else the link or the service.
	at diag.Position
}

// cloudSetting works out a setting of r, which may be nil. It is a resource of s, or of its binding
// for l if that is not nil.
func (f *filling) cloudSetting(s *topology.Service, l *topology.Link, r *knowledgebase.Resource, name string) foreseen {
	if r == nil {
		return foreseen{}
	}
	t, at := templateOf(r.With, name), f.position(s)
	if l != nil {
		at = position(l)
	}
	scope := &template.Scope{Var: f.variables(s), Client: template.Party{Values: template.Values{}}}
	for _, field := range t.Fields() {
		var sl slot
		switch {
		case len(field) == 2 && field[0] == "Var":
			sl = slot{service: s, key: field[1]}
		case len(field) == 3 && field[0] == "Client" && field[1] == "Values" && l != nil:
			sl = slot{service: l.Requirer, key: l.Requirement.Name + "." + field[2]}
			for _, v := range Accepted(l) {
				if value, known := f.values.Get(sl.name()); known && v.Name == field[2] {
					scope.Client.Values[v.Name] = v.Typed(value.Text.Reveal())
				}
			}
		default:
			return foreseen{}
		}
		if setting := settingFor(sl); setting != nil {
			at = setting.ValueAt
		}
	}
	text, err := t.Render(scope)
	return foreseen{text, err == nil, at}
}

func templateOf(settings []knowledgebase.Setting, name string) *template.Template {
	for _, setting := range settings {
		if setting.Name == name {
			return setting.Value
		}
	}
	return nil
}

// resourceOf returns the resource of a kind that one of the service's states makes, or nil.
func resourceOf(s *topology.Service, kind string) *knowledgebase.Resource {
	for i := range s.Component.States {
		if r := resourceIn(s.Component.States[i].Enter, kind); r != nil {
			return r
		}
	}
	return nil
}

func resourceIn(actions []knowledgebase.Action, kind string) *knowledgebase.Resource {
	for i := range actions {
		if r := actions[i].Resource; r != nil && r.Kind == kind {
			return r
		}
	}
	return nil
}

func linkName(l *topology.Link) string { return l.Requirer.Name + "." + l.Requirement.Name }
