package render

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

func (j *job) applies(a *knowledgebase.Action) bool {
	return (len(a.Systems) == 0 || slices.Contains(a.Systems, j.machine.System)) && j.holds(a.If)
}

func (j *job) actions(actions []knowledgebase.Action) []agent.Action {
	var rendered []agent.Action
	for i := range actions {
		if actions[i].Each != "" {
			j.repeated(&actions[i], func(_ string, a agent.Action) { rendered = append(rendered, a) })
		} else if j.applies(&actions[i]) {
			rendered = append(rendered, j.action(&actions[i]))
		}
	}
	return rendered
}

func (j *job) action(a *knowledgebase.Action) agent.Action {
	permissions := agent.Permissions{Mode: a.Mode, Owner: j.text(a.Owner), Group: j.text(a.Group)}
	switch a.Kind {
	case knowledgebase.InstallPackages:
		return agent.Action{Packages: &agent.Packages{Install: j.packages(a)}}
	case knowledgebase.RemovePackages:
		return agent.Action{Packages: &agent.Packages{Remove: j.packages(a)}}
	case knowledgebase.MakeDirectory:
		return agent.Action{Directory: &agent.Directory{Path: j.text(a.Target), Permissions: permissions}}
	case knowledgebase.SetService:
		return agent.Action{Service: &agent.Service{Unit: j.text(a.Target), State: agent.ServiceState(a.State)}}
	case knowledgebase.RunScript:
		return agent.Action{Run: j.script(a.Script)}
	case knowledgebase.MakeResource:
		return agent.Action{Cloud: j.resource(a.Resource)}
	}
	file := &agent.File{Path: j.text(a.Target), Permissions: permissions, Reload: j.texts(a.Reload), Restart: j.texts(a.Restart)}
	switch a.Kind {
	case knowledgebase.RemoveFile:
		file.Absent = true
	case knowledgebase.InstallProgram:
		var err error
		file.Blob, err = j.ProgramHash(a.Program, j.machine.Architecture)
		j.fail(err)
		j.Programs = append(j.Programs, a.Program)
	default:
		if a.Archive != nil {
			j.archive(file, j.text(a.Archive))
			break
		}
		file.Content = []byte(j.text(a.Content))
	}
	return agent.Action{File: file}
}

// packages lists those that an action names, and those that its templates give.
func (j *job) packages(a *knowledgebase.Action) []string {
	names := slices.Clone(a.Packages)
	for _, text := range j.texts(a.PackageLists) {
		names = append(names, strings.Fields(text)...)
	}
	return names
}

// archive gives a file the ZIP archive that a value of the type "files" stands for, or else its text.
func (j *job) archive(file *agent.File, value string) {
	if hash, isDigest := bundle.Hash(value); isDigest {
		file.Blob, file.Upload = hash, j.Values.Archives()[value]
	} else {
		file.Content = []byte(value)
	}
}

func (j *job) script(s *knowledgebase.Script) *agent.Script {
	if s == nil {
		return nil
	}
	script := &agent.Script{Name: s.Name, Text: s.Text, Stdin: j.text(s.Stdin), Env: map[string]string{}}
	for _, setting := range s.Env {
		script.Env[setting.Name] = j.text(setting.Value)
	}
	return script
}

func (j *job) checks(checks []knowledgebase.Check) []agent.Check {
	var rendered []agent.Check
	for _, c := range checks {
		if j.holds(c.If) {
			rendered = append(rendered, agent.Check{
				HTTP: j.text(c.HTTP), Contains: j.text(c.Contains), TCP: j.text(c.TCP), Unit: j.text(c.Unit), Run: j.script(c.Script),
			})
		}
	}
	return rendered
}

func (j *job) readings(readings []knowledgebase.Reading) []agent.Reading {
	var rendered []agent.Reading
	for _, r := range readings {
		if j.holds(r.If) {
			rendered = append(rendered, agent.Reading{Name: r.Name, Run: *j.script(r.Script)})
		}
	}
	return rendered
}
