package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
	"github.com/lipari-deploy/lipari/internal/policy/internal/search"
	"github.com/lipari-deploy/lipari/internal/policy/internal/tell"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

// A Verdict is the answer for a property, or for all of them.
type Verdict string

// The verdicts. Undecided is never a pass.
const (
	Holds     Verdict = "holds"
	Violated  Verdict = "violated"
	Undecided Verdict = "undecided"
)

// A Report is what Check found.
type Report struct {
	// Verdict is Violated if any property is, and else Undecided if any is.
	Verdict   Verdict   `json:"verdict"`
	Semantics Semantics `json:"semantics"`
	Workers   int       `json:"workers"`
	Results   []Result  `json:"results"`
	Warnings  diag.List `json:"warnings,omitempty"`
	// Assumptions say how controllers were treated.
	Assumptions []string `json:"assumptions,omitempty"`
}

// A Result is the answer for one property.
type Result struct {
	Name    string  `json:"name"`
	Holds   bool    `json:"holds"`
	Verdict Verdict `json:"verdict"`
	// Claim is the property in words.
	Claim string `json:"claim"`
	// Trace leads to the condition. It is nil unless that can be reached, and empty if it holds at the start.
	Trace []Step `json:"trace,omitzero"`
	// Down are the controllers that fail after the trace, for the condition to hold.
	Down []string `json:"down,omitempty"`
	// Explanation tells the trace, or what the proof covered, or which limit was reached.
	Explanation []string `json:"explanation"`
}

// A Step is one thing that happens in the cluster.
type Step struct {
	// Op is "schedule" or "finish".
	Op       string `json:"op"`
	Function string `json:"function"`
	Worker   string `json:"worker"`
	// Block is TAG[INDEX], counting from 0, and Line is where the script has it.
	Block string `json:"block,omitempty"`
	Line  int    `json:"line,omitempty"`
	// Text tells the step in words. Only the first thousand steps of a trace have it.
	Text string `json:"-"`
}

const toldSteps = 1000

// Check decides each property. What is open at the context's deadline is Undecided; it returns an
// error only if the context is cancelled, or a condition names a worker that the scenario lacks.
func Check(ctx context.Context, script *Script, s *Scenario, semantics Semantics) (*Report, error) {
	if err := s.CheckWorkers().Err(); err != nil {
		return nil, err
	}
	m := model.New(script.parsed, s, semantics.defaults())
	r := &Report{Verdict: Holds, Semantics: cmp.Or(semantics, Formal), Workers: m.Size(), Assumptions: tell.Assumptions(m)}
	r.Results = make([]Result, len(s.Properties))
	// A hard property first gets only a share of the time, so that the easy ones after it are answered.
	for _, shares := range []int{len(s.Properties), 1} {
		for i := range s.Properties {
			if v := r.Results[i].Verdict; v == "" || v == Undecided && r.Results[i].Explanation[0] == outOfTime {
				r.Results[i] = decide(ctx, shares, m, &s.Properties[i])
			}
		}
	}
	warnings := append(tell.Warnings(ctx, m), unenforced(m, semantics)...)
	for i, result := range r.Results {
		if !result.Holds && r.Verdict != Violated {
			r.Verdict = result.Verdict
		}
		if result.Verdict != Undecided {
			warnings = append(warnings, tell.RestsOnFollowup(ctx, m, &s.Properties[i], result.Trace != nil)...)
		}
	}
	r.Warnings, _ = errors.AsType[diag.List](warnings.Err())
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	return r, nil
}

const outOfTime = "Time ran out before a proof or a trace was found."

func decide(ctx context.Context, shares int, m *model.Model, p *scenario.Property) Result {
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/time.Duration(shares))
		defer cancel()
	}
	condition, goal := tell.Condition(&p.Condition), m.Formula(&p.Condition)
	r := Result{Name: p.Name, Verdict: Undecided, Claim: "it must be possible that " + condition}
	if p.Never {
		r.Claim = "it must never happen that " + condition
	}
	answer, err := search.Decide(ctx, m, goal, search.MaxStates)
	var steps []model.Step
	if answer.Witness != nil {
		steps, err = search.Trace(ctx, m, goal, answer.Witness)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		r.Explanation = []string{outOfTime}
		return r
	case err != nil:
		r.Explanation = []string{"A limit was reached: " + err.Error() + "."}
		return r
	case answer.Witness == nil:
		r.Explanation = []string{fmt.Sprintf("No sequence of steps leads there: proved for %s, from %s of single workers.",
			tell.Count(m.Size(), "worker", "workers"), tell.Count(answer.States, "state", "states"))}
	default:
		r.Down = m.Names(answer.Witness.Down)
		r.Trace, r.Explanation = trace(m, steps), append(tell.Story(m, steps), tell.Ending(condition, len(steps), r.Down))
	}
	if r.Verdict, r.Holds = Violated, answer.Upholds(p); r.Holds {
		r.Verdict = Holds
	}
	return r
}

func trace(m *model.Model, steps []model.Step) []Step {
	told := make([]Step, len(steps))
	for i, s := range steps {
		told[i] = Step{Op: "finish", Function: m.Functions[s.Function].Name, Worker: m.Name(s.Worker)}
		if g := s.Group; g != nil {
			told[i].Op, told[i].Block, told[i].Line = "schedule", g.Block.Name(), g.Block.Source.At.Line
		}
		if i < toldSteps {
			told[i].Text = tell.Step(m, s)
		}
	}
	return told
}

// unenforced warns that the verdicts count on affinity, which a platform may not have.
func unenforced(m *model.Model, semantics Semantics) (warnings diag.List) {
	gap := map[Semantics]string{FunLess: "FunLess may read it without enforcing it", OpenWhisk: "OpenWhisk has it only with the aAPP extension"}[semantics]
	if i := slices.IndexFunc(m.Blocks, func(b *model.Block) bool { return len(b.Source.Affinity) > 0 }); i >= 0 && gap != "" {
		warnings.Add(m.Blocks[i].Source.Affinity[0].At, "the verdicts take affinity as enforced, but "+gap, "check that your version enforces it")
	}
	return warnings
}

// Summary counts the verdicts in a sentence.
func (r *Report) Summary() string {
	counts := map[Verdict]int{}
	for _, result := range r.Results {
		counts[result.Verdict]++
	}
	text := fmt.Sprintf("%d of %s", counts[Holds], tell.Count(len(r.Results), "property holds", "properties hold"))
	for _, v := range []Verdict{Violated, Undecided} {
		if counts[v] > 0 {
			text += fmt.Sprintf(", %d %s", counts[v], v)
		}
	}
	return fmt.Sprintf("%s, on %s.", text, tell.Count(r.Workers, "worker", "workers"))
}
