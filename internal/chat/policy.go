package chat

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/policy"
)

const (
	policyTimeLimit = 10 * time.Second
	policyUsage     = `Say "policy NAME" to verify a deployment's policy, and add a script on the lines that follow to try that one instead. ` +
		`Or say "policy", then a script, a line "---", and a scenario.`
)

var (
	codeFence   = lazy.Regexp("(?m)^ *```.*\n?")
	textDivider = lazy.Regexp(`(?m)^ *(---|—-?) *\r?$`)
)

func (t *turn) policy(ctx context.Context, _ []string) (string, error) {
	command, pasted, _ := strings.Cut(strings.TrimSpace(t.message.Body), "\n")
	pasted = codeFence().ReplaceAllString(pasted, "")
	switch words := wordsOf(command); len(words) {
	case 1:
		dividers := textDivider().FindAllStringIndex(pasted, -1)
		if dividers == nil {
			return policyUsage, nil
		}
		last := dividers[len(dividers)-1]
		return verifyPolicy(ctx, assistant.PolicyText{Script: pasted[:last[0]], Scenario: strings.TrimPrefix(pasted[last[1]:], "\n")})
	case 2:
		text, err := t.Assistant.Policy(ctx, assistant.PolicyOwner{Deployment: words[1]})
		if err != nil {
			return "", err
		}
		if strings.TrimSpace(pasted) != "" {
			text.Script = pasted + "\n"
		}
		return verifyPolicy(ctx, text)
	}
	return policyUsage, nil
}

// verifyPolicy gives the verdicts, and a fix if one is violated.
func verifyPolicy(ctx context.Context, text assistant.PolicyText) (string, error) {
	script, scenario, semantics, err := text.Parse()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, policyTimeLimit)
	defer cancel()
	r, err := policy.Check(ctx, script, scenario, semantics)
	if err != nil {
		return "", err
	}
	lines := []string{r.Summary()}
	for _, result := range r.Results {
		lines = append(lines, "- "+result.Name+" ("+string(result.Verdict)+"): "+result.Claim)
		if !result.Holds {
			lines = append(lines, result.Explanation...)
		}
	}
	for _, warning := range r.Warnings {
		lines = append(lines, "Warning: "+warning.String())
	}
	lines = append(lines, r.Assumptions...)
	if r.Verdict == policy.Violated {
		switch fix, err := policy.Fix(ctx, script, scenario, semantics); {
		case errors.Is(err, policy.ErrUndecided):
			lines = append(lines, `No fix was found in time; "lipari policy fix" can search for longer.`)
		case err != nil:
			return "", err
		default:
			lines = append(lines, strings.TrimSpace(fix.Summary+"\n"+fix.Diff))
		}
	}
	return strings.Join(append(lines, "Lipari verifies the script; the function platform enforces it."), "\n"), nil
}
