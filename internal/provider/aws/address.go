package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

const (
	noAllocation  = "InvalidAllocationID.NotFound"
	noAssociation = "InvalidAssociationID.NotFound"
)

var _ launcher.Addresser = (*Provider)(nil)

func allocations(deployment string) topic { return topic{deployment, "address"} }

// AddressOffer has an Elastic IP for machines in public subnets. AWS charges the same for it as for the
// public address that it displaces.
func (p *Provider) AddressOffer(ctx context.Context) (launcher.AddressOffer, error) {
	a, err := p.connect(ctx)
	if err != nil {
		return launcher.AddressOffer{}, err
	}
	if in, err := p.findNetwork(ctx, a); err != nil || !in.public {
		return launcher.AddressOffer{}, err
	}
	return launcher.AddressOffer{Kind: "Elastic IP", Cents: toCents(publicAddressHourly * hoursAMonth), Included: true}, nil
}

// changeAddresses runs the changes to one deployment's addresses one at a time.
func (p *Provider) changeAddresses(ctx context.Context, deployment string, change func(*account) error) error {
	a, err := p.connect(ctx)
	if err != nil {
		return err
	}
	lock := p.machines.At(displayName(deployment, ""))
	lock.Lock()
	defer lock.Unlock()
	return change(a)
}

// Attach adopts the Elastic IP that has the order's tags, or allocates one, and associates it.
func (p *Provider) Attach(ctx context.Context, order launcher.AddressOrder, waiting func(string)) (ip string, err error) {
	err = p.changeAddresses(ctx, order.Deployment, func(a *account) error {
		instances, err := a.instances(ctx, order.Deployment, order.Machine, waiting)
		if instances = living(instances); err != nil || len(instances) == 0 {
			return cmp.Or(err, fmt.Errorf("cannot give machine %s an address: it does not exist", order.Machine))
		}
		address, err := a.adoptOrAllocate(ctx, order, waiting)
		if err != nil {
			return err
		}
		ip = sdk.ToString(address.PublicIp)
		id := sdk.ToString(instances[0].InstanceId)
		if sdk.ToString(address.InstanceId) != id {
			if err := a.disassociate(ctx, address); err != nil {
				return err
			}
			if err := a.associate(ctx, address, id, waiting); err != nil {
				return err
			}
		}
		return a.awaitAddresses(ctx, order.Deployment, ip, id, waiting, order.From, sdk.ToString(address.InstanceId))
	})
	return ip, err
}

// Relinquish releases an Elastic IP, and waits for its instance to get an ordinary address again.
func (p *Provider) Relinquish(ctx context.Context, deployment, name string, waiting func(string)) error {
	if name == "" {
		return errors.New("cannot release an address without its name")
	}
	return p.changeAddresses(ctx, deployment, func(a *account) error {
		released, err := a.releaseAddresses(ctx, deployment, name, waiting)
		for _, address := range released {
			if err == nil && sdk.ToString(address.InstanceId) != "" {
				err = a.awaitAddresses(ctx, deployment, *address.PublicIp, "", waiting, *address.InstanceId)
			}
		}
		return err
	})
}

// addresses lists the one with a name, or all if that is empty. Of twins, one that is in use comes first.
func (a *account) addresses(ctx context.Context, deployment, name string, waiting func(string)) (found []types.Address, err error) {
	err = a.recent.catchUp(ctx, allocations(deployment), name, waiting, func() (names []string, err error) {
		listed, err := a.ec2.get().DescribeAddresses(ctx, &ec2.DescribeAddressesInput{Filters: ownedBy(deployment, name)})
		found = orZero(listed).Addresses
		for _, address := range found {
			names = append(names, tagValue(address.Tags, nameTag), sdk.ToString(address.AllocationId))
		}
		return names, a.cannot("list the Elastic IPs", err)
	})
	slices.SortFunc(found, func(a, b types.Address) int {
		return cmp.Or(cmp.Compare(sdk.ToString(b.InstanceId), sdk.ToString(a.InstanceId)), cmp.Compare(sdk.ToString(a.AllocationId), sdk.ToString(b.AllocationId)))
	})
	return found, err
}

// adoptOrAllocate returns the one address of a name. An allocation takes no client token, so it is
// noted first, and is sent again only after a look for what the last attempt made.
func (a *account) adoptOrAllocate(ctx context.Context, order launcher.AddressOrder, waiting func(string)) (types.Address, error) {
	about := allocations(order.Deployment)
	input := &ec2.AllocateAddressInput{Domain: types.DomainTypeVpc, TagSpecifications: tagsFor(order.Deployment, order.Name, types.ResourceTypeElasticIp)}
	var found []types.Address
	tries := 0
	err := poll(ctx, 2*visibleWithin, waiting, func() (cause string, err error) {
		if found, err = a.addresses(ctx, order.Deployment, order.Name, waiting); err != nil || len(found) > 0 {
			return "", err
		}
		a.recent.expect(about, order.Name, order.Name, doubtfulFor)
		made, err := a.ec2.get().AllocateAddress(ctx, input, func(o *ec2.Options) { o.Retryer = sdk.NopRetryer{} })
		throttled := hasCode(err, "RequestLimitExceeded")
		if throttled || hadNoEffect(err) {
			a.recent.forget(about, order.Name)
		}
		switch tries++; {
		case err == nil:
			a.recent.expect(about, order.Name, sdk.ToString(made.AllocationId), visibleWithin)
		case tries >= attempts || ctx.Err() != nil || hadNoEffect(err) && !throttled:
			return "", a.cannot("allocate an Elastic IP", err)
		}
		return "EC2 to allocate an Elastic IP", nil
	})
	if err != nil {
		return types.Address{}, err
	}
	a.recent.forget(about, order.Name)
	for _, twin := range found[1:] {
		if err := a.releaseAddress(ctx, twin, waiting); err != nil {
			return types.Address{}, err
		}
	}
	return found[0], nil
}

func (a *account) associate(ctx context.Context, address types.Address, instance string, waiting func(string)) error {
	input := &ec2.AssociateAddressInput{AllocationId: address.AllocationId, InstanceId: &instance, AllowReassociation: new(true)}
	return poll(ctx, visibleWithin, waiting, func() (string, error) {
		_, err := a.ec2.get().AssociateAddress(ctx, input)
		if hasCode(err, noAllocation, instanceNotFound, "InvalidInstanceID", "IncorrectInstanceState") {
			return "instance " + instance + " to be ready for its Elastic IP", nil
		}
		return "", a.cannot("associate "+*address.PublicIp+" with instance "+instance, err)
	})
}

func (a *account) disassociate(ctx context.Context, address types.Address) error {
	if sdk.ToString(address.AssociationId) == "" {
		return nil
	}
	_, err := a.ec2.get().DisassociateAddress(ctx, &ec2.DisassociateAddressInput{AssociationId: address.AssociationId})
	return a.cannot("disassociate "+*address.PublicIp, ignoring(err, noAssociation))
}

// awaitAddresses waits until a listing shows an IP address on its holder, if it has one, and another
// on those that had it, which are given by machine name or instance id.
func (a *account) awaitAddresses(ctx context.Context, deployment, ip, holder string, waiting func(string), former ...string) error {
	return poll(ctx, changeWithin, waiting, func() (string, error) {
		instances, err := a.instances(ctx, deployment, "", waiting)
		for _, instance := range living(instances) {
			id, shown := sdk.ToString(instance.InstanceId), sdk.ToString(instance.PublicIpAddress)
			switch left := slices.Contains(former, id) || slices.Contains(former, tagValue(instance.Tags, nameTag)); {
			case id == holder && shown != ip:
				return "EC2 to show " + ip + " on instance " + id, nil
			case id != holder && left && stateOf(instance) == types.InstanceStateNameRunning && (shown == ip || shown == ""):
				return "instance " + id + " to get another public address", nil
			}
		}
		return "", err
	})
}

// releaseAddresses releases the address with a name, or all if that is empty, until a listing shows
// none. It returns them as they were.
func (a *account) releaseAddresses(ctx context.Context, deployment, name string, waiting func(string)) (released []types.Address, err error) {
	err = poll(ctx, visibleWithin, waiting, func() (cause string, err error) {
		found, err := a.addresses(ctx, deployment, name, waiting)
		for _, address := range found {
			a.recent.forget(allocations(deployment), tagValue(address.Tags, nameTag))
			if err := a.releaseAddress(ctx, address, waiting); err != nil {
				return "", err
			}
			cause, released = "the Elastic IP "+*address.PublicIp+" to be gone", append(released, address)
		}
		return cause, err
	})
	return released, err
}

func (a *account) releaseAddress(ctx context.Context, address types.Address, waiting func(string)) error {
	if err := a.disassociate(ctx, address); err != nil {
		return err
	}
	return poll(ctx, visibleWithin, waiting, func() (string, error) {
		_, err := a.ec2.get().ReleaseAddress(ctx, &ec2.ReleaseAddressInput{AllocationId: address.AllocationId})
		if hasCode(err, "InvalidIPAddress.InUse") {
			return "the Elastic IP " + *address.PublicIp + " to be free", nil
		}
		return "", a.cannot("release the Elastic IP "+*address.PublicIp, ignoring(err, noAllocation))
	})
}
