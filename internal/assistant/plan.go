package assistant

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/policygate"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/target"
	"github.com/lipari-deploy/lipari/internal/topology"
)

const defaultTimeLimit = 10 * time.Second

// A Request asks for a plan.
type Request struct {
	Design *design.Design
	// Answers gives values that the design leaves open, by SERVICE.VARIABLE.
	Answers map[string]string
	// Local lets the design read this host's environment and files.
	Local bool
	// TimeLimit bounds the solver. It defaults to 10 seconds.
	TimeLimit time.Duration
	// Why adds the Reasons to the plan's report.
	Why bool
	// Rotate names generated secrets, as SERVICE.VARIABLE, that are to be generated anew.
	Rotate []string
	// Repack takes up the offer of a cheaper placement, which moves instances.
	Repack bool
	// UpdateComponents takes the catalog's components even where that replaces instances.
	UpdateComponents bool
	// StoredComponents takes those that the deployment was last given, and not the catalog's.
	StoredComponents bool

	// repeat names a component whose tasks all run again.
	repeat string
	// catalog stands in for the assistant's.
	catalog *knowledgebase.Catalog
	// layoutOnly ignores faults in values, which play no part in a layout.
	layoutOnly bool
}

// A Plan can be started once, and only while its deployment has not changed.
type Plan struct {
	Report *report.Plan
	// Missing must be answered, and the plan made again, before it can start.
	Missing []design.Question

	before *deployment
	// targets holds all that the plan touches, and settings their records. wanted are the design's own.
	targets  target.Set
	settings []store.Target
	wanted   []design.Target
	seen     *observe.Observation
	// design is nil in a removal.
	design *design.Design
	origin string
	layout *placement.Layout
	// replicated names the services that its topology takes to have several replicas, whatever the design says.
	replicated []string
	values     *filler.Values
	steps      []schedule.Step
	// catalog has the design's own components too.
	catalog *knowledgebase.Catalog
	// verified is nil if the design has no policy.
	verified *policy.Report
	// tidy, if set, runs after an errand's last step, however that ended.
	tidy func()
	// dnsWarnings are those that came of looking at the DNS records.
	dnsWarnings []string
	// unguarded is the plan without the backup that it takes first, or nil if it takes none.
	unguarded *Plan
	// vacated holds the machines that a re-packing empties, and heldBack is as in the report.
	vacated  map[string]bool
	heldBack []string
}

// Plan looks at what is running, and works out what it takes to match the design. It changes nothing.
func (a *Assistant) Plan(ctx context.Context, r Request) (*Plan, error) {
	before, err := a.load(ctx, r.Design.Name)
	if err != nil {
		return nil, err
	}
	if r.Design, err = a.reshape(ctx, r, before); err != nil {
		return nil, err
	}
	if r.StoredComponents && before.stored != nil {
		if r.catalog, err = a.storedCatalog(ctx, before, nil); err != nil {
			return nil, err
		}
	}
	p, err := a.plan(ctx, r, before)
	return a.guard(ctx, p, err)
}

func (a *Assistant) plan(ctx context.Context, r Request, before *deployment) (*Plan, error) {
	loaded, unread := policygate.Load(r.Design, r.Local)
	r.Design = cmp.Or(loaded, r.Design)
	p, t, err := a.prepare(ctx, r, before)
	if err := joinProblems(err, unread); err != nil {
		return nil, err
	}
	if err := checkScopes(ctx, p.targets, p.settings); err != nil {
		return nil, err
	}
	if before.stored != nil {
		if p.seen, err = observe.Deployment(ctx, p.targets, before.credentials(), before.inventory); err != nil {
			return nil, err
		}
	}
	if err := a.layOut(ctx, p, t, r); err != nil {
		if none, ok := errors.AsType[*NoPlacement](err); ok {
			none.Remedies = a.remedies(ctx, r, t)
		}
		return nil, err
	}
	if r.repeat != "" {
		p.spoil(r.repeat)
	}
	r = a.holdBack(ctx, p, r)
	offer := a.repack(ctx, p, r)
	if err := p.verifyPolicy(ctx, cmp.Or(r.TimeLimit, defaultTimeLimit)); err != nil {
		return nil, err
	}
	if err := p.planRecords(ctx); err != nil {
		return nil, err
	}
	if p.steps, err = schedule.Build(p.renderer(), p.seen, p.targets, p.dropped()); err != nil {
		return nil, asNoPlacement(err)
	}
	if err := p.checkMoves(); err != nil {
		return nil, err
	}
	p.Report = describe(p)
	p.Report.Repack = offer
	if r.Why {
		p.Report.Reasons, err = a.reasons(ctx, r)
	}
	return p, err
}

// prepare checks a request, and gives it its values and its target.
func (a *Assistant) prepare(ctx context.Context, r Request, before *deployment) (*Plan, *topology.Topology, error) {
	p := &Plan{design: r.Design, origin: a.origin(ctx, r), before: before, seen: &observe.Observation{}}
	var err error
	if p.catalog, err = a.catalogFor(ctx, r.Design, before); err != nil {
		return nil, nil, err
	}
	t, err := a.fill(p, r, nil)
	return p, t, joinProblems(err, a.chooseTargets(p, r.Local))
}

func (a *Assistant) fill(p *Plan, r Request, replicated []string) (*topology.Topology, error) {
	t, unresolved := topology.Resolve(cmp.Or(r.catalog, p.catalog, a.catalog), r.Design, replicated...)
	var unfilled error
	p.values, p.Missing, unfilled = filler.Fill(t, filler.Sources{
		Answers: r.Answers, Previous: without(p.before.revision.Values, r.Rotate), Local: r.Local,
		Archive: bundledArchive(r.Design, a.storedArchive(p.before)),
	})
	if r.layoutOnly {
		return t, unresolved
	}
	return t, joinProblems(unresolved, unfilled, placement.CheckRules(t), checkWorkflows(t), checkRotation(p.values, r.Rotate))
}

func (p *Plan) renderer() *render.Renderer {
	r := &render.Renderer{Layout: p.layout, Values: p.values, Inventory: p.before.inventory, ProgramHash: p.targets.Any().Agents.ProgramHash}
	if p.before.stored != nil {
		r.DeploymentID = p.before.stored.ID
	}
	return r
}

// Idle reports whether running the plan would change nothing, not even the state of a deployment
// whose last run was cut short after its last step.
func (p *Plan) Idle() bool {
	return !p.Report.Removal && len(p.steps)+len(p.Report.Changes) == 0 && p.before.decisive.State == report.RunDone
}
