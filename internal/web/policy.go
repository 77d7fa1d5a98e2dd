package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

// Verdicts come with every pause in typing, so they get less time than a fix.
const (
	verdictTimeLimit = 5 * time.Second
	fixTimeLimit     = 20 * time.Second
)

// samplePolicy has a fault, so that the page has something to show at once.
var samplePolicy = assistant.PolicyText{
	Script: `- default:
    - workers: "*"

# Card numbers stay in the vault.
- payments:
    - workers: [vault]
      affinity: ["!plugins"]

- plugins:
    - workers: "*"
`,
	Scenario: `workers:
  - {name: vault, capacity: 2}
  - {name: edge, count: 2, capacity: 3}
functions:
  - {name: charge, tag: payments}
  - {name: resize, tag: plugins}
properties:
  - name: payments run
    can: {runs: payments}
  - name: cards stay inside
    never: {runs: payments, on: [edge]}
  - name: isolation
    never: {together: [payments, plugins]}
`,
}

func (s *Server) routePolicy(g *echo.Group) {
	g.GET("/policy", s.offerPolicy)
	g.POST("/policy", s.editPolicy)
}

func policyOwner(c echo.Context) assistant.PolicyOwner {
	return assistant.PolicyOwner{Draft: c.FormValue("draft"), Deployment: c.FormValue("deployment")}
}

func (s *Server) offerPolicy(c echo.Context) (err error) {
	p := page.Policy{Owner: policyOwner(c), Text: samplePolicy}
	if p.Owner != (assistant.PolicyOwner{}) {
		if p.Text, err = s.assistant.Policy(c.Request().Context(), p.Owner); err != nil {
			return lookedUp(err)
		}
	}
	return showPolicy(c, p)
}

// editPolicy keeps nothing, unless the script is to go into its design.
func (s *Server) editPolicy(c echo.Context) error {
	p := page.Policy{Owner: policyOwner(c), Text: assistant.PolicyText{
		Script: c.FormValue("script"), Scenario: c.FormValue("scenario"), Semantics: c.FormValue("semantics"),
	}}
	switch c.FormValue("do") {
	case "apply":
		p.Text.Script = c.FormValue("fixed")
	case "download":
		return download(c, "policy.yaml", "application/yaml", strings.ReplaceAll(p.Text.Script, "\r\n", "\n"))
	case "review":
		draft, err := s.assistant.ChangeScript(c.Request().Context(), p.Owner, p.Text.Script)
		if err == nil {
			return goTo(c, page.DraftPath(draft.ID, "review"))
		}
		p.Problem = policyProblem(err)
		return render(c, http.StatusBadRequest, p.Page())
	}
	return showPolicy(c, p)
}

// showPolicy answers 200 to faults in the text too: while someone types, they are the usual answer.
func showPolicy(c echo.Context, p page.Policy) error {
	if err := judgePolicy(c, &p); err != nil {
		p.Problem = policyProblem(err)
	}
	if wantsPart(c) {
		return show(c, p.Verdicts())
	}
	return show(c, p.Page())
}

func policyProblem(err error) *page.Problem {
	if errors.Is(err, policy.ErrUndecided) {
		return &page.Problem{Title: "No fix was found in time", Message: "The command lipari policy fix can search for longer."}
	}
	_, problem := explain(err)
	problem.Title = "This cannot be checked yet"
	return problem
}

func judgePolicy(c echo.Context, p *page.Policy) error {
	script, scenario, semantics, err := p.Text.Parse()
	if err != nil {
		return err
	}
	checking, cancel := context.WithTimeout(c.Request().Context(), verdictTimeLimit)
	defer cancel()
	if p.Report, err = policy.Check(checking, script, scenario, semantics); err != nil {
		return err
	}
	p.Scene = page.NewScene(scenario, p.Report, wantedStep(c.FormValue("step")))
	if c.FormValue("do") == "fix" {
		fixing, cancel := context.WithTimeout(c.Request().Context(), fixTimeLimit)
		defer cancel()
		p.Repair, err = policy.Fix(fixing, script, scenario, semantics)
	}
	return err
}

// wantedStep reads PROPERTY:STEP, or returns nil.
func wantedStep(value string) *page.Moment {
	first, second, _ := strings.Cut(value, ":")
	property, errProperty := strconv.Atoi(first)
	step, errStep := strconv.Atoi(second)
	if errProperty != nil || errStep != nil {
		return nil
	}
	return &page.Moment{Property: property, Step: step}
}

// linkToPolicy leads from the refusal of a draft to its counterexample.
func linkToPolicy(problem *page.Problem, d *assistant.Draft, err error) {
	if _, refused := errors.AsType[*assistant.Unverified](err); refused {
		problem.Link, problem.LinkText = page.PolicyPath("draft", d.ID), "Step through it, and fix the script"
	}
}

func (s *Server) hasPolicy(ctx context.Context, deployment string) bool {
	last, err := s.assistant.Design(ctx, deployment)
	return err == nil && last.Design.Policy != nil
}
