package builder

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// An extra is something that production needs and the design lacks. add asks what it takes.
type extra struct {
	design.Choice
	add func()
}

// askProduction offers, in one question, all that a real site may need. A rehearsal and a trial on
// local machines are spared it, and so is a starting design that is whole, with services and a name.
func (d *dialogue) askProduction() {
	lasting := slices.ContainsFunc(d.Design.AllTargets(), func(t design.Target) bool { return t.Kind != "local" && t.Kind != "simulated" })
	if !lasting || !d.needsMachines() || d.Start != nil && len(d.Start.Services) > 0 && d.Start.Name != "" && !d.Revisit {
		return
	}
	t := d.resolve()
	extras := slices.Concat(d.extrasInFront(t), d.extrasForData(t), d.extrasBeside(t), d.extrasForPeople())
	q := design.Question{
		ID: "production", Kind: design.AskMany, Text: "What does it need for production?",
		Help: "A real site wants all of these, and a trial none. Each can be added to the design later.",
	}
	for _, e := range extras {
		q.Choices = append(q.Choices, e.Choice)
	}
	if len(extras) == 0 {
		return
	}
	chosen := strings.Split(d.ask(q), ",")
	for _, e := range extras {
		if slices.Contains(chosen, e.Value) {
			e.add()
		}
	}
}

// askText asks for one line, and returns the design that a template with the answer in it makes. It
// returns nil if there is no answer yet.
func (d *dialogue) askText(q design.Question, template func(answer string) string) *design.Design {
	parse := func(answer string) (*design.Design, error) {
		parsed, err := design.Parse("answer", []byte("name: answer\n"+template(strings.TrimSpace(answer))))
		if problems, ok := errors.AsType[diag.List](err); ok {
			return nil, errors.New(strings.TrimSuffix(problems[0].Message+"; "+problems[0].Suggestion, "; "))
		}
		return parsed, err
	}
	q.Kind = cmp.Or(q.Kind, design.AskText)
	q.Parse = func(answer string) (string, error) {
		_, err := parse(answer)
		return strings.TrimSpace(answer), err
	}
	answer := d.ask(q)
	if answer == "" {
		return nil
	}
	parsed, _ := parse(answer) // Accept made sure that it parses
	return parsed
}

// anyService makes a part of a design whole.
const anyService = "services: [any]\n"

func yamlList(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || r == ' ' })
	for i, word := range words {
		words[i] = yamlfile.Quote(word)
	}
	return "[" + strings.Join(words, ", ") + "]"
}

func (d *dialogue) extrasInFront(t *topology.Topology) (extras []extra) {
	fronts := t.Fronts()
	if len(fronts) != 1 {
		return nil
	}
	front := fronts[0]
	if len(front.Domains()) == 0 {
		extras = append(extras, extra{design.Choice{Value: "domain", Label: "A domain", Help: "The site's own name, at an address that outlives its machine."}, d.addDomain})
	}
	port := front.PublicPorts()[0]
	encrypting := d.components(func(c *knowledgebase.Component) bool {
		return port.Scheme != "https" && d.Design.Service(c.Name) == nil && balancing(c, port.Name) != nil &&
			slices.ContainsFunc(c.Provides, func(p knowledgebase.Port) bool { return p.Scheme == "https" })
	})
	if len(encrypting) > 0 {
		c := encrypting[0]
		extras = append(extras, extra{design.Choice{Value: c.Name, Label: c.Title, Help: c.Summary + "."}, func() { d.addFront(c, front, port.Name) }})
	}
	return extras
}

func (d *dialogue) addDomain() {
	if parsed := d.askText(design.Question{
		ID: "domain", Text: "What is the site's domain?",
		Help: "Such as blog.example.com, or several with commas between. Lipari writes the record on Route 53, or else shows it and waits for it.",
	}, func(answer string) string { return anyService + "domain: " + yamlList(answer) }); parsed != nil {
		d.Design.Domains = parsed.Domains
	}
}

// addFront puts a component before the front. With a domain, it asks those of its variables that have a
// question. They stand or fall together: each needs an answer, and a no takes back those before it.
func (d *dialogue) addFront(c *knowledgebase.Component, behind *topology.Service, port string) {
	entry := design.Service{Name: c.Name, Component: c.Name, Use: []design.Use{{Requirement: balancing(c, port).Name, Provider: behind.Name}}}
	for _, v := range c.Variables {
		if v.Ask == "" || v.Default == nil || v.Type == knowledgebase.Secret || len(d.Design.Domains)+len(behind.Domains()) == 0 {
			continue
		}
		q := design.Question{ID: "set." + c.Name + "." + v.Name, Kind: design.AskText, Text: v.Ask, Help: cmp.Or(v.Help, c.Summary), Default: *v.Default, Parse: v.Parse}
		if v.Type == knowledgebase.Bool {
			q.Kind, q.Choices = design.AskOne, []design.Choice{{Value: "true", Label: "Yes"}, {Value: "false", Label: "No"}}
		}
		answer := d.ask(q)
		if v.Type == knowledgebase.Bool && answer == "false" {
			entry.Set = nil
			break
		}
		if answer != *v.Default {
			entry.Set = append(entry.Set, design.Setting{Name: v.Name, Value: answer})
		}
	}
	d.Design.Services = slices.Insert(d.Design.Services, 0, entry)
}

func (d *dialogue) extrasForData(t *topology.Topology) (extras []extra) {
	keepers := slices.DeleteFunc(slices.Clone(t.OnMachines().Services), func(s *topology.Service) bool { return len(s.Component.Data) == 0 })
	if len(keepers) == 0 {
		return nil
	}
	bare := slices.DeleteFunc(keepers, func(s *topology.Service) bool { return s.VolumeGiB() > 0 || s.FileServer() != nil })
	if len(bare) > 0 && !slices.ContainsFunc(d.Design.AllTargets(), func(t design.Target) bool { return t.Kind == "hosts" }) {
		extras = append(extras, extra{design.Choice{Value: "volumes", Label: "Volumes", Help: "Data outlives its machine, on a disk that can grow."}, func() {
			for _, s := range bare {
				d.addVolume(s)
			}
		}})
	}
	if d.Design.Backups == nil {
		extras = append(extras, extra{design.Choice{Value: "backups", Label: "Backups", Help: "Encrypted, each night, to S3 or an SSH host."}, d.addBackups})
	}
	return extras
}

func (d *dialogue) addVolume(s *topology.Service) {
	if parsed := d.askText(design.Question{
		ID: "volume." + s.Name, Text: fmt.Sprintf("How large is the volume of %s?", s.Title()), Default: "20GiB",
		Help: "Each replica gets one. It can grow later, but not shrink.",
	}, func(answer string) string { return "services: {any: {volume: " + yamlfile.Quote(answer) + "}}" }); parsed != nil {
		d.entry(s).Volume = parsed.Services[0].Volume
	}
}

func (d *dialogue) addBackups() {
	if parsed := d.askText(design.Question{
		ID: "backups", Text: "Where do the backups go?",
		Help: "Write s3://BUCKET/PREFIX or sftp://USER@HOST/PATH. Its credentials are asked for later, and stay out of the design.",
	}, func(answer string) string { return anyService + "backups: {to: " + yamlfile.Quote(answer) + "}" }); parsed != nil {
		d.Design.Backups = parsed.Backups
	}
}

// extrasBeside offers what services can have on their own machines and can do without, such as a mail relay.
func (d *dialogue) extrasBeside(t *topology.Topology) (extras []extra) {
	for _, s := range t.Services {
		for i := range s.Component.Requires {
			need := &s.Component.Requires[i]
			if providers := topology.Candidates(d.Catalog, s.Component, need); need.Optional && need.Local && s.Link(need.Name) == nil && len(providers) > 0 {
				c := providers[0]
				extras = append(extras, extra{design.Choice{Value: s.Name + "." + need.Name, Label: c.Title + " for " + s.Title(), Help: c.Summary + "."}, func() {
					d.entry(s)
					d.link(s.Name, need, c.Name)
				}})
			}
		}
	}
	return extras
}

func (d *dialogue) extrasForPeople() (extras []extra) {
	alerts := func(name string) bool {
		return slices.ContainsFunc(d.Design.Alerts, func(s design.Setting) bool { return s.Name == name })
	}
	if !alerts("mail") {
		extras = append(extras, extra{design.Choice{Value: "alert-mail", Label: "Alerts by mail", Help: "Of a failed check, a filling disk, a certificate or a missed backup."}, d.addAlertMail})
	}
	if !alerts("webhook") {
		extras = append(extras, extra{design.Choice{Value: "alert-webhook", Label: "Alerts to a webhook", Help: "The same, for a team's chat or a pager."}, func() {
			d.Design.Alerts = append(slices.Clip(d.Design.Alerts), design.Setting{Name: "webhook", Asked: true})
		}})
	}
	if len(d.Design.Colleagues) == 0 {
		extras = append(extras, extra{design.Choice{Value: "colleagues", Label: "Colleagues", Help: "People who may log in to every machine."}, d.addColleagues})
	}
	if !d.Design.Protect {
		extras = append(extras, extra{design.Choice{Value: "protect", Label: "Protection", Help: "Lipari refuses to remove it, until the design says otherwise."}, func() {
			d.Design.Protect = true
		}})
	}
	if !d.Design.AutomaticRepair {
		extras = append(extras, extra{design.Choice{Value: "repair", Label: "Automatic repair", Help: `While "lipari serve" runs, it mends what fails, if that loses no data.`}, func() {
			d.Design.AutomaticRepair = true
		}})
	}
	return extras
}

func (d *dialogue) addAlertMail() {
	d.Design.Alerts = slices.Clip(d.Design.Alerts)
	for _, name := range []string{"mail", "smtp_host", "smtp_user", "smtp_password"} {
		d.Design.Alerts = append(d.Design.Alerts, design.Setting{Name: name, Asked: true})
	}
}

func (d *dialogue) addColleagues() {
	if parsed := d.askText(design.Question{
		ID: "colleagues", Kind: design.AskLines, Text: "Who may log in?",
		Help: "One to a line: a name for the account, a space, and the line of their .pub file.",
	}, func(answer string) string {
		var entries []string
		for line := range strings.Lines(answer) {
			if name, key, _ := strings.Cut(strings.TrimSpace(line), " "); name != "" {
				entries = append(entries, yamlfile.Quote(strings.TrimSuffix(name, ":"))+": "+yamlfile.Quote(key))
			}
		}
		return anyService + "colleagues: {" + strings.Join(entries, ", ") + "}"
	}); parsed != nil {
		d.Design.Colleagues = parsed.Colleagues
	}
}
