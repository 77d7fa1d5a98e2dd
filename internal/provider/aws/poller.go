package aws

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"
)

var startingPositions = map[string]types.EventSourcePosition{"latest": types.EventSourcePositionLatest, "oldest": types.EventSourcePositionTrimHorizon}

// A poller has Lambda read a queue or a table's stream for a function, with that function's role.
type poller struct{ resource }

func (p poller) permissions() ([]statement, error) {
	if strings.Contains(p.With["source"], "/stream/") {
		return allow("follow", p.With["source"])
	}
	return allow("receive", p.With["source"])
}

// find returns the last mapping from the source to the function, and how many there are.
func (p poller) find(ctx context.Context) (*types.EventSourceMappingConfiguration, int, error) {
	input := &lambda.ListEventSourceMappingsInput{EventSourceArn: new(p.With["source"])}
	all, err := allPages(ctx, lambda.NewListEventSourceMappingsPaginator(p.listings(), input),
		func(page *lambda.ListEventSourceMappingsOutput) []types.EventSourceMappingConfiguration {
			return page.EventSourceMappings
		})
	all = slices.DeleteFunc(all, func(m types.EventSourceMappingConfiguration) bool {
		return lastPart(sdk.ToString(m.FunctionArn)) != *p.called()
	})
	if len(all) == 0 {
		return nil, 0, ignoring(err, notFound)
	}
	return &all[len(all)-1], len(all), nil
}

func (p poller) drop(ctx context.Context, m *types.EventSourceMappingConfiguration) error {
	_, err := p.lambda.get().DeleteEventSourceMapping(ctx, &lambda.DeleteEventSourceMappingInput{UUID: m.UUID})
	return ignoring(err, inUse, notFound)
}

// busy is true of the states that pass: Creating, Enabling, Disabling, Updating and Deleting.
func busy(m *types.EventSourceMappingConfiguration) bool {
	return strings.HasSuffix(sdk.ToString(m.State), "ing")
}

func (p poller) differences(m *types.EventSourceMappingConfiguration) map[string]bool {
	return map[string]bool{"batch_size": sdk.ToInt32(m.BatchSize) != p.number("batch_size"), "state": sdk.ToString(m.State) != "Enabled"}
}

func (p poller) apply(ctx context.Context) (outputs, error) {
	statements, err := p.permissions()
	if err == nil {
		err = p.grant(ctx, p.With["role"], statements)
	}
	if err != nil {
		return nil, err
	}
	return nil, poll(ctx, visibleWithin, p.waiting, func() (string, error) {
		found, count, err := p.find(ctx)
		switch {
		case err != nil || found != nil && busy(found):
		case count > 1: // a request that was repeated
			err = p.drop(ctx, found)
		case found != nil && p.changed(p.differences(found)) == "":
			return "", nil
		default:
			err = p.retry(ctx, iamDelay, iamIsBehind, func() error { return p.put(ctx, found) })
		}
		return "Lambda to start reading", ignoring(err, conflict, inUse)
	})
}

func (p poller) put(ctx context.Context, found *types.EventSourceMappingConfiguration) (err error) {
	if found != nil {
		_, err = p.lambda.get().UpdateEventSourceMapping(ctx, &lambda.UpdateEventSourceMappingInput{
			UUID: found.UUID, FunctionName: p.called(), BatchSize: new(p.number("batch_size")), Enabled: new(true),
		})
		return err
	}
	_, err = p.lambda.get().CreateEventSourceMapping(ctx, &lambda.CreateEventSourceMappingInput{
		EventSourceArn: new(p.With["source"]), FunctionName: p.called(), BatchSize: new(p.number("batch_size")),
		StartingPosition: startingPositions[p.With["start"]], Enabled: new(true),
	})
	return err
}

func (p poller) inspect(ctx context.Context) (string, error) {
	found, _, err := p.find(ctx)
	if err != nil || found == nil {
		return "the event source mapping is gone", err
	}
	statements, err := p.permissions()
	if err != nil {
		return "", err
	}
	granted, err := p.granted(ctx, p.With["role"], statements)
	differs := p.differences(found)
	differs["permissions"] = !granted
	return p.changed(differs), err
}

func (p poller) remove(ctx context.Context) error {
	err := poll(ctx, visibleWithin, p.waiting, func() (string, error) {
		found, _, err := p.find(ctx)
		if err != nil || found == nil {
			return "", err
		}
		if !busy(found) {
			err = p.drop(ctx, found)
		}
		return "Lambda to stop reading", err
	})
	if err != nil {
		return err
	}
	return p.revoke(ctx, p.With["role"])
}
