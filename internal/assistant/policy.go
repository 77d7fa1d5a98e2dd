package assistant

import (
	"context"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/policygate"
	"github.com/lipari-deploy/lipari/internal/report"
)

// adviceTimeLimit bounds the search for a fix that comes with a refusal.
const adviceTimeLimit = 3 * time.Second

// Unverified refuses a design of whose policy a property is violated, or undecided.
type Unverified struct {
	Failure report.Failure
}

func (e *Unverified) Error() string {
	lines := []string{e.Failure.Message + ":"}
	for _, cause := range e.Failure.Causes {
		lines = append(lines, "- "+cause)
	}
	return strings.Join(append(lines, e.Failure.Advice...), "\n")
}

// verifyPolicy checks the design's policy on the machines of the plan.
func (p *Plan) verifyPolicy(ctx context.Context, limit time.Duration) error {
	wanted := p.design.Policy
	if wanted == nil {
		return nil
	}
	script, unread := policygate.Script(wanted)
	scenario, unknown := policygate.Scenario(p.layout)
	if err := joinProblems(unread, unknown); err != nil {
		return err
	}
	checking, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	semantics := policy.Semantics(wanted.Semantics)
	r, err := policy.Check(checking, script, scenario, semantics)
	if err != nil || r.Verdict == policy.Holds {
		p.verified = r
		return err
	}
	f := unverified(r)
	if r.Verdict == policy.Violated {
		fixing, cancel := context.WithTimeout(ctx, adviceTimeLimit)
		defer cancel()
		if fix, err := policy.Fix(fixing, script, scenario, semantics); err == nil {
			f.Advice = append(f.Advice, strings.TrimSpace(fix.Summary+" "+editsInWords(fix.Edits)))
		}
	}
	return &Unverified{f}
}

func unverified(r *policy.Report) report.Failure {
	f := report.Failure{Code: "policy", Exit: report.ExitNo, Message: "the design's policy does not hold on the planned machines"}
	if r.Verdict == policy.Undecided {
		f.Exit, f.Message = report.ExitUndecided, "the design's policy could be neither proved nor refuted on the planned machines"
	}
	for _, result := range r.Results {
		if !result.Holds {
			f.Causes = append(f.Causes, result.Name+" is "+string(result.Verdict)+": "+result.Claim+".")
			f.Causes = append(f.Causes, result.Explanation...)
		}
	}
	for _, warning := range r.Warnings {
		f.Advice = append(f.Advice, warning.String())
	}
	f.Advice = append(f.Advice, r.Assumptions...)
	return f
}

func editsInWords(edits []string) string {
	if len(edits) == 0 {
		return ""
	}
	return "To make the fix: " + strings.Join(edits, "; ") + "."
}

// describePolicy adds what was verified to a plan's report.
func describePolicy(p *Plan, r *report.Plan) {
	if p.verified == nil {
		return
	}
	sentences := append([]string{p.verified.Summary()}, p.verified.Assumptions...)
	r.Policy = strings.Join(append(sentences, "Lipari verifies the script; the function platform enforces it."), " ")
	for _, warning := range p.verified.Warnings {
		r.Warnings = append(r.Warnings, warning.String())
	}
}

// A PolicyText is a script and its scenario, as a person would write them.
type PolicyText struct {
	Script, Scenario, Semantics string
}

// Parse reads all three, and reports the faults of both texts at once.
func (t PolicyText) Parse() (*policy.Script, *policy.Scenario, policy.Semantics, error) {
	semantics, err := policy.ParseSemantics(t.Semantics)
	if err != nil {
		return nil, nil, "", refuse("", "%v", err)
	}
	script, first := policy.ParseScript("script", []byte(t.Script))
	scenario, second := policy.ParseScenario("scenario", []byte(t.Scenario))
	return script, scenario, semantics, joinProblems(first, second)
}

// A PolicyOwner is the Draft or the Deployment whose design has a policy.
type PolicyOwner struct {
	Draft, Deployment string
}

func (a *Assistant) ownerOf(ctx context.Context, owner PolicyOwner) (r Request, err error) {
	if owner.Draft == "" {
		r, err = a.Design(ctx, owner.Deployment)
	} else if draft, failed := a.Draft(ctx, owner.Draft); failed != nil {
		err = failed
	} else {
		r = draft.Request()
	}
	if err == nil && r.Design.Policy == nil {
		err = refuse(`add "policy" to its design`, "%s has no policy", r.Design.Name)
	}
	return r, err
}

// Policy returns a design's policy, with the machines that it has or would have as the workers.
func (a *Assistant) Policy(ctx context.Context, owner PolicyOwner) (PolicyText, error) {
	r, err := a.ownerOf(ctx, owner)
	if err != nil {
		return PolicyText{}, err
	}
	before, err := a.load(ctx, r.Design.Name)
	if err != nil {
		return PolicyText{}, err
	}
	p, err := a.sketch(ctx, r, before)
	if err != nil {
		return PolicyText{}, err
	}
	return policyText(r.Design.Policy, p.layout)
}

func policyText(p *design.Policy, l *placement.Layout) (PolicyText, error) {
	if p.File != "" {
		return PolicyText{}, refuse(`put it under "script: |"`, "the design's script is in the file %s, which cannot be read from here", p.File)
	}
	scenario, err := policygate.Scenario(l)
	return PolicyText{Script: p.Script, Scenario: strings.Join(scenario.Lines(), "\n") + "\n", Semantics: p.Semantics}, err
}

// ChangeScript returns a draft of the owner's design with another script, to be reviewed.
func (a *Assistant) ChangeScript(ctx context.Context, owner PolicyOwner, script string) (*Draft, error) {
	r, err := a.ownerOf(ctx, owner)
	if err != nil {
		return nil, err
	}
	if _, err := policy.ParseScript("script", []byte(script)); err != nil {
		return nil, err
	}
	changed, err := a.ParseDesign(r.Design.File, r.Design.WithScript(strings.ReplaceAll(script, "\r\n", "\n")).Marshal())
	switch {
	case err != nil:
		return nil, err
	case owner.Draft != "":
		return a.Rewrite(ctx, owner.Draft, changed)
	}
	return a.NewDraft(ctx, DraftOptions{From: changed, Finished: true, Values: r.Answers})
}
