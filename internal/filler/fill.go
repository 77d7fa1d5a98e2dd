package filler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// Sources are where values come from, besides the design and the catalog.
type Sources struct {
	// Answers holds what a person gave, by the value's name.
	Answers map[string]string
	// Previous holds the running deployment's values. Those that were generated or answered stay.
	Previous *Values
	// Local lets the design read this host's environment and files.
	Local bool
	// Archive, if set, returns an archive of the running deployment by its hexadecimal SHA-256.
	Archive func(hash string) ([]byte, error)
}

// Fill finds every value, and returns a question for each that is missing. Its error is a diag.List.
func Fill(t *topology.Topology, sources Sources) (*Values, []design.Question, error) {
	f := &filling{Sources: sources, design: t.Design, values: NewValues(nil), packed: map[string]string{}}
	f.services(t)
	f.checkAnswers()
	return f.values, f.questions, f.problems.Err()
}

const generatedLength = 32

type filling struct {
	Sources
	design    *design.Design
	values    *Values
	questions []design.Question
	problems  diag.List
	// dry leaves missing the values that would have to be read.
	dry bool
	// packed holds the digest of each path that was read.
	packed map[string]string
}

// A slot is a variable that wants a value.
type slot struct {
	service *topology.Service
	// key is the name under the service's "set".
	key      string
	variable *knowledgebase.Variable
	// suggestion is what the service suggests to its provider, or nil.
	suggestion *template.Template
}

func (s slot) name() string { return s.service.Name + "." + s.key }

func (f *filling) services(t *topology.Topology) {
	f.inputs()
	f.alerts()
	for _, s := range t.Services {
		f.service(s)
	}
	f.backups()
	for _, s := range t.Services {
		f.checkDistinct(s)
		f.checkManaged(s)
	}
}

func (f *filling) service(s *topology.Service) {
	var keys []string
	fill := func(sl slot) {
		keys = append(keys, sl.key)
		value := f.find(sl)
		if sl.variable.Type == knowledgebase.Files {
			value = f.files(sl, value)
		}
		if sl.variable.Type == knowledgebase.Map {
			value = f.hideEntries(sl, value)
		}
		f.checkPEM(sl, value)
		value.Name = sl.name()
		value.Secret = value.Secret || sl.variable.Type == knowledgebase.Secret
		value.Question = question(sl)
		value.Size = sl.variable.Type == knowledgebase.Size
		f.values.add(value)
	}
	for i := range s.Component.Variables {
		v := &s.Component.Variables[i]
		fill(slot{service: s, key: v.Name, variable: v})
	}
	for _, l := range s.Links {
		if l.Relay {
			continue
		}
		for _, v := range Accepted(l) {
			fill(slot{service: s, key: l.Requirement.Name + "." + v.Name, variable: v, suggestion: suggestion(l, v.Name)})
		}
		f.noteReturns(l)
	}
	keys = append(keys, f.snippets(s)...)
	f.checkSettings(s, keys)
	f.checkRefusals(s)
}

// Accepted lists the values that a link carries to its provider and to any adapter.
func Accepted(l *topology.Link) []*knowledgebase.Variable {
	var accepted []*knowledgebase.Variable
	for _, w := range l.Wires() {
		accepts := w.Port().Accepts
		for i := range accepts {
			if !slices.ContainsFunc(accepted, func(v *knowledgebase.Variable) bool { return v.Name == accepts[i].Name }) {
				accepted = append(accepted, &accepts[i])
			}
		}
	}
	return accepted
}

func suggestion(l *topology.Link, name string) *template.Template {
	for _, sent := range l.Requirement.Send {
		if sent.Name == name {
			return sent.Value
		}
	}
	return nil
}

// noteReturns lists what comes back through a link. The adapter goes first, since its word counts.
func (f *filling) noteReturns(l *topology.Link) {
	for _, w := range slices.Backward(l.Wires()) {
		for _, returned := range w.Port().Returns {
			name := l.Requirer.Name + "." + l.Requirement.Name + "." + returned.Name
			if _, listed := f.values.index[name]; !listed {
				f.values.add(Value{Name: name, Origin: FromRunTime, From: w.To.Name})
			}
		}
	}
}

func (f *filling) find(sl slot) Value {
	v := sl.variable
	previous, hasPrevious := f.Previous.Get(sl.name())
	if hasPrevious {
		_, err := v.Parse(previous.Text.Reveal())
		hasPrevious = err == nil
	}
	answer, answered := f.Answers[sl.name()]
	switch setting := settingFor(sl); {
	case setting != nil:
		if answered {
			f.problems.Add(setting.At, sl.name()+" is set here, so it cannot be given again", "change it in the design")
		}
		return f.fromDesign(sl, setting)
	case answered:
		return f.parse(sl, answer, Value{Origin: FromAnswer}, diag.Position{})
	case hasPrevious && previous.Origin == FromAnswer:
		return previous
	case sl.suggestion != nil:
		return f.fromSuggestion(sl)
	case v.Default != nil:
		return f.parse(sl, *v.Default, Value{Origin: FromDefault}, v.At)
	case v.Generate && v.PEM != "":
		return f.generatePEM(sl, previous)
	case v.Generate && hasPrevious:
		return Value{Text: previous.Text, Origin: FromGenerator}
	case v.Generate:
		return Value{Text: generate(v), Origin: FromGenerator}
	}
	f.questions = append(f.questions, question(sl))
	return Value{Origin: Missing}
}

// parse completes value with the text, if the variable takes it.
func (f *filling) parse(sl slot, text string, value Value, at diag.Position) Value {
	canonical, err := sl.variable.Parse(text)
	if err != nil {
		f.problems.Add(at, fmt.Sprintf("%s %v", sl.name(), err), "")
		return Value{Origin: Missing}
	}
	value.Text = secret.New(canonical)
	return value
}

func (f *filling) fromSuggestion(sl slot) Value {
	s := sl.service
	value := Value{Origin: FromSuggestion, From: s.Name}
	for _, field := range sl.suggestion.Fields() {
		if len(field) > 1 && field[0] == "Var" {
			source, known := f.values.Get(s.Name + "." + field[1])
			if !known {
				return Value{Origin: Missing, From: s.Name} // known once that variable is answered
			}
			value.Secret = value.Secret || source.Secret
		}
	}
	scope := &template.Scope{Deployment: f.design.Name, Self: template.Self{Service: s.Name}, Var: f.variables(s)}
	text, err := sl.suggestion.Render(scope)
	if err != nil {
		f.problems.Add(s.Component.At, fmt.Sprintf("cannot work out %s: %v", sl.name(), err), "")
		return Value{Origin: Missing}
	}
	at := s.Component.At
	if s.Listed != nil {
		at = s.Listed.At
	}
	return f.parse(sl, text, value, at)
}

// variables gives those of a service that are known so far, as a template takes them.
func (f *filling) variables(s *topology.Service) template.Values {
	values := template.Values{}
	for i := range s.Component.Variables {
		v := &s.Component.Variables[i]
		if value, known := f.values.Get(s.Name + "." + v.Name); known {
			values[v.Name] = v.Typed(value.Text.Reveal())
		}
	}
	return values
}

func generate(v *knowledgebase.Variable) secret.Text {
	length := generatedLength
	if v.Min != nil {
		length = max(length, int(*v.Min))
	}
	if v.Max != nil {
		length = min(length, int(*v.Max))
	}
	return secret.Generate(length)
}

func question(sl slot) design.Question {
	v := sl.variable
	q := design.Question{
		ID: sl.name(), Kind: design.AskText,
		Parse: func(answer string) (string, error) {
			canonical, err := v.Parse(answer)
			if err != nil {
				err = fmt.Errorf("the answer %w", err)
			}
			return canonical, err
		},
		Text: cmp.Or(v.Ask, fmt.Sprintf("What is the %s of %s?", strings.NewReplacer("_", " ", ".", " ").Replace(sl.key), sl.service.Title())),
		Help: cmp.Or(v.Help, fmt.Sprintf("%s needs this value, of type %s.", sl.service.Component.Title, v.Type)),
	}
	choices := v.Choices
	if v.Type == knowledgebase.Bool {
		choices = []string{"true", "false"}
	}
	switch {
	case v.Type == knowledgebase.Secret:
		q.Kind = design.AskSecret
	case v.Type == knowledgebase.Lines || v.Type == knowledgebase.List || v.Type == knowledgebase.Files || v.Type == knowledgebase.Map:
		q.Kind = design.AskLines
	case len(choices) > 0:
		q.Kind = design.AskOne
		for _, choice := range choices {
			q.Choices = append(q.Choices, design.Choice{Value: choice, Label: choice})
		}
	}
	return q
}

func (f *filling) checkAnswers() {
	var names []string
	for _, value := range f.values.list {
		if value.Origin != FromRunTime {
			names = append(names, value.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Answers)) {
		if !slices.Contains(names, name) {
			f.problems.Add(diag.Position{}, fmt.Sprintf("this design has no variable %q", name), diag.Suggest(name, names))
		}
	}
}
