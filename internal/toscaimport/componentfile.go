package toscaimport

import (
	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// The parts of component.yaml that a generated component has.
type (
	componentFile struct {
		Title         string                 `yaml:"title"`
		Summary       string                 `yaml:"summary,omitempty"`
		Architectures []string               `yaml:"architectures,omitempty"`
		Resources     map[string]string      `yaml:"resources,omitempty"`
		Listens       []int                  `yaml:"listens,omitempty"`
		Data          []string               `yaml:"data,omitempty"`
		Replicas      map[string]int         `yaml:"replicas,omitempty"`
		AlwaysLeave   bool                   `yaml:"always_leave,omitempty"`
		Variables     map[string]variable    `yaml:"variables,omitempty"`
		Provides      map[string]port        `yaml:"provides,omitempty"`
		Requires      map[string]requirement `yaml:"requires,omitempty"`
		States        []stateEntry           `yaml:"states"`
		Operations    map[string]operation   `yaml:"operations,omitempty"`
	}
	variable struct {
		Type    knowledgebase.VariableType `yaml:"type"`
		Default *quoted                    `yaml:"default,omitempty"`
	}
	port struct {
		Listen  int               `yaml:"listen,omitempty"`
		Scheme  string            `yaml:"scheme,omitempty"`
		Returns map[string]string `yaml:"returns,omitempty"`
		Bind    []action          `yaml:"bind,omitempty"`
		Unbind  []action          `yaml:"unbind,omitempty"`
	}
	requirement struct {
		Port  string `yaml:"port"`
		Local bool   `yaml:"local,omitempty"`
		All   bool   `yaml:"all,omitempty"`
		Late  bool   `yaml:"late,omitempty"`
	}
	stateEntry struct {
		Name    string            `yaml:"name"`
		Timeout string            `yaml:"timeout"`
		Needs   []string          `yaml:"needs,omitempty"`
		Serves  []string          `yaml:"serves,omitempty"`
		Enter   []action          `yaml:"enter,omitempty"`
		Leave   []action          `yaml:"leave,omitempty"`
		Check   map[string]string `yaml:"check,omitempty"`
	}
	operation struct {
		Summary string   `yaml:"summary,omitempty"`
		Timeout string   `yaml:"timeout"`
		Actions []action `yaml:"actions"`
	}
	action struct {
		Packages      []string          `yaml:"packages,omitempty"`
		File          string            `yaml:"file,omitempty"`
		Source        string            `yaml:"source,omitempty"`
		Mode          string            `yaml:"mode,omitempty"`
		Remove        string            `yaml:"remove,omitempty"`
		Run           string            `yaml:"run,omitempty"`
		Env           map[string]string `yaml:"env,omitempty"`
		Stdin         string            `yaml:"stdin,omitempty"`
		Format        string            `yaml:"format,omitempty"`
		Outputs       []string          `yaml:"outputs,omitempty"`
		SecretOutputs []string          `yaml:"secret_outputs,omitempty"`
		Each          string            `yaml:"each,omitempty"`
	}
)

// quoted is text that is always written in quotes, as a variable's value may have to be.
type quoted string

// MarshalYAML implements yaml.Marshaler.
func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(q)}, nil
}
