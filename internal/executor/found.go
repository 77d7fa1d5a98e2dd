package executor

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/target"
)

// found starts a group again after a full stop. It decides only now, with the machines up, and
// refuses if a member cannot be asked, since that one may hold the newest data.
func (e *execution) found(ctx context.Context) error {
	service := e.Renderer.Layout.Topology.Service(e.step.Service)
	var members []*inventory.Instance
	e.locked(func() { members = e.withHeirs(schedule.Members(service, e.inv, e.Lost)) })
	for _, member := range members {
		if slices.Contains(e.step.Heirs, member.Name) {
			continue
		}
		healthy, err := e.healthy(ctx, member)
		if err != nil {
			return fmt.Errorf("cannot ask %s, which may hold the newest data: %w", member.Name, err)
		}
		if healthy {
			e.post(report.StepOutput, member.Name+" is healthy, so the others can join it")
			return nil
		}
	}
	if at := slices.IndexFunc(members, func(i *inventory.Instance) bool { return e.Renderer.Layout.Instance(i.Name) == nil }); at >= 0 {
		return fmt.Errorf("%s is to be removed, and may hold the newest data; bring %s back with all its replicas first", members[at].Name, service.Name)
	}
	founder := members[0].Name
	if service.Component.Peers.Rank != nil {
		var best int64
		for i, member := range members {
			rank, err := e.rank(ctx, e.Renderer.Layout.Instance(member.Name))
			if err != nil {
				return fmt.Errorf("cannot ask %s, which may hold the newest data: %w", member.Name, err)
			}
			e.post(report.StepOutput, fmt.Sprintf("%s has rank %d", member.Name, rank))
			if i == 0 || rank > best {
				founder, best = member.Name, rank
			}
		}
	}
	e.post(report.StepOutput, "starting from "+founder)
	return e.enter(ctx, founder, true, true)
}

// healthy reports whether a member passes the checks of the state in which it joined the group.
func (e *execution) healthy(ctx context.Context, member *inventory.Instance) (bool, error) {
	var survey agent.Survey
	e.locked(func() {
		stage := member.Stage(e.step.To)
		survey = agent.Survey{Checks: stage.Checks, Secrets: stage.Undo.Secrets}
	})
	if err := e.awaitLeftovers(ctx, member.Machine); err != nil {
		return false, err
	}
	return e.passes(ctx, member.Machine, survey)
}

func (e *execution) rank(ctx context.Context, member *inventory.Instance) (int64, error) {
	var work *render.Work
	var err error
	rank := e.Renderer.Rank
	if slices.Contains(e.step.Heirs, member.Name) {
		rank = e.Renderer.RankHeir
	}
	e.locked(func() { work, err = rank(member) })
	if err != nil {
		return 0, err
	}
	outputs, err := e.complete(ctx, member.Machine, target.Job{Task: work.Task, Outputs: work.Outputs})
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(strings.TrimSpace(outputs["rank"]), 10, 64)
}

// withHeirs gives the candidates for founding a group whose volumes have changed hands: the members
// that stay, and the heirs of the others.
func (e *execution) withHeirs(members []*inventory.Instance) []*inventory.Instance {
	if len(e.step.Heirs) == 0 {
		return members
	}
	var inherited []string
	var heirs []*inventory.Instance
	for _, name := range e.step.Heirs {
		heirs, inherited = append(heirs, e.inv.Instances[name]), append(inherited, e.inv.Instances[name].Volume)
	}
	return append(slices.DeleteFunc(members, func(i *inventory.Instance) bool { return slices.Contains(inherited, i.Volume) }), heirs...)
}
