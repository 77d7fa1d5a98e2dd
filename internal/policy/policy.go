// Package policy verifies scheduling policies for serverless functions, written in APP. It proves a
// property or gives the steps that break it, searches for a fix, and exports a script to other
// tools. It enforces nothing: that is the function platform's part.
//
// An error that is the input's fault is a list of problems, each with its file, line and column.
package policy

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

// The largest script and scenario file, in bytes.
const (
	MaxScriptSize   = app.MaxFileSize
	MaxScenarioSize = scenario.MaxFileSize
)

// A Script is a policy for each tag of function.
type Script struct{ parsed *app.Script }

// ParseScript reads APP in any of the layouts in use. Messages call it by the given name.
func ParseScript(name string, data []byte) (*Script, error) {
	parsed, err := app.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return &Script{parsed}, nil
}

// A Scenario is the workers, the functions and the properties that a script is checked against.
type Scenario = scenario.Scenario

// ParseScenario reads a scenario file. Messages call it by the given name.
func ParseScenario(name string, data []byte) (*Scenario, error) { return scenario.Parse(name, data) }

// Semantics says what an omitted strategy or followup means. The zero value is Formal.
type Semantics string

// The semantics of the formal paper, and the defaults of two platforms.
const (
	Formal    Semantics = "formal"
	FunLess   Semantics = "funless"
	OpenWhisk Semantics = "openwhisk"
)

// ParseSemantics reads the name of one, in any case.
func ParseSemantics(name string) (Semantics, error) {
	switch s := Semantics(strings.ToLower(strings.TrimSpace(name))); s {
	case "":
		return Formal, nil
	case Formal, FunLess, OpenWhisk:
		return s, nil
	}
	return "", fmt.Errorf("there is no semantics %s; %s", diag.Quote(name),
		diag.Suggest(name, []string{string(Formal), string(FunLess), string(OpenWhisk)}))
}

func (s Semantics) defaults() app.Defaults {
	switch s {
	case FunLess:
		return app.Defaults{Strategy: app.BestFirst, Followup: app.Fail}
	case OpenWhisk:
		return app.Defaults{Strategy: app.Platform, Followup: app.FallBack}
	}
	return app.Defaults{Strategy: app.Random, Followup: app.FallBack}
}
