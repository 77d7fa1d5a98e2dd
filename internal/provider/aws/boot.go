package aws

import (
	"context"
	"fmt"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

const (
	// mostRelapses is how often an instance may fall back from pending to stopped. Once or twice may
	// be only a stale answer.
	mostRelapses = 3
	checkKey     = "try again, and if it recurs check that the credentials may use the account's default EBS key"
)

// Boot adopts the instance that has the order's tags, or launches one, and waits until it runs.
func (p *Provider) Boot(ctx context.Context, order launcher.Order, waiting func(cause string)) (launcher.Machine, error) {
	if waiting == nil {
		waiting = silently
	}
	a, err := p.connect(ctx)
	if err != nil {
		return launcher.Machine{}, err
	}
	lock := p.machines.At(displayName(order.Deployment, order.Name))
	lock.Lock()
	defer lock.Unlock()
	b := &boot{provider: p, account: a, order: order, waiting: waiting}
	instance, err := b.adoptOrLaunch(ctx)
	if err == nil {
		instance, err = b.awaitRunning(ctx, sdk.ToString(instance.InstanceId))
	}
	if err != nil {
		return launcher.Machine{}, err
	}
	machine := machineOf(instance)
	machine.Deployment, machine.Name, machine.HostKey = order.Deployment, order.Name, order.OneTimeHostKey.Public
	return machine, nil
}

// A boot is one call of Boot.
type boot struct {
	*account
	provider *Provider
	order    launcher.Order
	waiting  func(cause string)
}

func (b *boot) adoptOrLaunch(ctx context.Context) (types.Instance, error) {
	known, err := b.instances(ctx, b.order.Deployment, b.order.Name, b.waiting)
	if err != nil {
		return types.Instance{}, err
	}
	if alive := living(known); len(alive) > 0 {
		return alive[0], nil
	}
	return b.launch(ctx, tokensOf(known))
}

func (b *boot) awaitRunning(ctx context.Context, id string) (types.Instance, error) {
	var instance types.Instance
	relapses := 0
	err := poll(ctx, changeWithin, b.waiting, func() (cause string, err error) {
		wasPending := instance.State != nil && stateOf(instance) == types.InstanceStateNamePending
		if instance, err = b.describe(ctx, id); err != nil {
			return "", err
		}
		switch stateOf(instance) {
		case types.InstanceStateNameRunning:
			return "", nil
		case types.InstanceStateNameShuttingDown, types.InstanceStateNameTerminated:
			return "", b.death(instance)
		case types.InstanceStateNameStopping:
			return "instance " + id + " to stop, so that it can start again", nil
		case types.InstanceStateNameStopped:
			if wasPending {
				relapses++
			}
			if relapses == mostRelapses {
				_, reason := reasonOf(instance)
				return "", fmt.Errorf("cannot start machine %s again: instance %s keeps stopping (%s); %s", b.order.Name, id, reason, checkKey)
			}
			err = b.start(ctx, id)
		}
		return "instance " + id + " to run", err
	})
	return instance, err
}

func (b *boot) describe(ctx context.Context, id string) (types.Instance, error) {
	var instance types.Instance
	err := onceVisible(ctx, b.waiting, func() error {
		page, err := b.ec2.get().DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}})
		if err == nil && len(instancesOn(page)) > 0 {
			instance = instancesOn(page)[0]
		}
		return err
	})
	return instance, b.cannot("look at instance "+id, err)
}

// start never returns a NoCapacity, which would have the machine made anew elsewhere without its data.
func (b *boot) start(ctx context.Context, id string) error {
	_, err := b.ec2.get().StartInstances(ctx, &ec2.StartInstancesInput{InstanceIds: []string{id}})
	if lacksCapacity(err) {
		_, cause := refusal(err)
		return fmt.Errorf("cannot start machine %s again: its zone has no capacity (%s); its disk is kept, so try again later", b.order.Name, cause)
	}
	return b.cannot("start machine "+b.order.Name+" again", ignoring(err, "IncorrectInstanceState"))
}

func reasonOf(instance types.Instance) (code, message string) {
	if instance.StateReason == nil {
		return "", "it gave no reason"
	}
	return sdk.ToString(instance.StateReason.Code), sdk.ToString(instance.StateReason.Message)
}

// death says why EC2 ended an instance that it had accepted.
func (b *boot) death(instance types.Instance) error {
	code, reason := reasonOf(instance)
	remedy := checkKey
	switch {
	case isCapacityCode(code):
		return &launcher.NoCapacity{Offer: b.order.Offer, Zone: b.order.Zone, Cause: reason}
	case strings.HasSuffix(code, "LimitExceeded"):
		remedy = "a quota is exhausted: " + raiseQuota
	}
	return fmt.Errorf("cannot boot machine %s: EC2 terminated instance %s (%s); %s", b.order.Name, sdk.ToString(instance.InstanceId), reason, remedy)
}
