package aws

import (
	"context"
	"errors"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
)

// A rule of EventBridge fires on a schedule.
type rule struct{ resource }

func (r rule) state() types.RuleState {
	if r.flag("enabled") {
		return types.RuleStateEnabled
	}
	return types.RuleStateDisabled
}

func (r rule) apply(ctx context.Context) (outputs, error) {
	made, err := r.events.get().PutRule(ctx, &eventbridge.PutRuleInput{
		Name: new(r.name()), ScheduleExpression: new(r.With["expression"]), State: r.state(),
		Tags: tagList(r.resource, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} }),
	})
	return outputs{"name": r.name(), "arn": sdk.ToString(orZero(made).RuleArn)}, err
}

func (r rule) inspect(ctx context.Context) (string, error) {
	found, err := r.events.get().DescribeRule(ctx, &eventbridge.DescribeRuleInput{Name: new(r.name())})
	if err != nil {
		return r.gone(), ignoring(err, notFound)
	}
	return r.changed(map[string]bool{"expression": sdk.ToString(found.ScheduleExpression) != r.With["expression"], "state": found.State != r.state()}), nil
}

func (r rule) remove(ctx context.Context) error {
	targets, err := r.targets(ctx, r.name())
	if err == nil {
		err = each(targets, func(t types.Target) error { return r.dropTarget(ctx, r.name(), sdk.ToString(t.Id)) })
	}
	if err == nil {
		_, err = r.events.get().DeleteRule(ctx, &eventbridge.DeleteRuleInput{Name: new(r.name())})
	}
	return ignoring(err, notFound)
}

// targets fit on one page, as a rule has at most five.
func (r resource) targets(ctx context.Context, rule string) ([]types.Target, error) {
	found, err := r.events.get().ListTargetsByRule(ctx, &eventbridge.ListTargetsByRuleInput{Rule: &rule})
	return orZero(found).Targets, ignoring(err, notFound)
}

func (r resource) dropTarget(ctx context.Context, rule, id string) error {
	done, err := r.events.get().RemoveTargets(ctx, &eventbridge.RemoveTargetsInput{Rule: &rule, Ids: []string{id}})
	if err == nil && len(done.FailedEntries) > 0 {
		return errors.New(sdk.ToString(done.FailedEntries[0].ErrorMessage))
	}
	return ignoring(err, notFound)
}

// A ruleTarget is a function that a rule calls.
type ruleTarget struct{ resource }

func (t ruleTarget) rule() string { return lastPart(t.With["rule"]) }

func (t ruleTarget) apply(ctx context.Context) (outputs, error) {
	if err := t.admit(ctx, "events", t.With["rule"]); err != nil {
		return nil, err
	}
	target := types.Target{Id: new(t.ownName()), Arn: new(t.With["function"])}
	if input := t.With["input"]; input != "" {
		target.Input = &input
	}
	done, err := t.events.get().PutTargets(ctx, &eventbridge.PutTargetsInput{Rule: new(t.rule()), Targets: []types.Target{target}})
	if err == nil && len(done.FailedEntries) > 0 {
		err = errors.New(sdk.ToString(done.FailedEntries[0].ErrorMessage))
	}
	return nil, err
}

func (t ruleTarget) inspect(ctx context.Context) (string, error) {
	targets, err := t.targets(ctx, t.rule())
	if !slices.ContainsFunc(targets, func(found types.Target) bool {
		return sdk.ToString(found.Id) == t.ownName() && sdk.ToString(found.Arn) == t.With["function"] && sdk.ToString(found.Input) == t.With["input"]
	}) {
		return "the rule's target is gone, or differs", err
	}
	return t.inspectAdmission(ctx)
}

func (t ruleTarget) remove(ctx context.Context) error {
	if err := t.dropTarget(ctx, t.rule(), t.ownName()); err != nil {
		return err
	}
	return t.dismiss(ctx)
}
