//go:build linux

package aws

import (
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/aws"
	"github.com/lipari-deploy/lipari/internal/providertest"
)

const (
	oldImage, newImage, armImage = "ami-00000000000000001", "ami-00000000000000002", "ami-00000000000000003"
	zoneA, zoneB                 = region + "a", region + "b"
)

var frontOnly = []launcher.Group{{Name: "front", Machines: []string{"m1"}, Rules: []launcher.Rule{{First: 22, Last: 22, FromRange: "192.0.2.0/24"}}}}

// secured returns the options of a deployment that has its group, and the order for its machine.
func secured(t *testing.T) (aws.Options, launcher.Order) {
	t.Helper()
	options := aws.Options{Region: region, Cache: t.TempDir()}
	order := providertest.NewOrder(t, providertest.NewDeployment(), "m1", "m7i.large", "front")
	order.Zone = zoneA
	must(t, aws.New(options).Secure(t.Context(), order.Deployment, frontOnly))
	return options, order
}

func boot(t *testing.T, options aws.Options, order launcher.Order) launcher.Machine {
	t.Helper()
	machine, err := aws.New(options).Boot(t.Context(), order, func(string) {})
	must(t, err)
	return machine
}

// interrupt abandons a boot when the instance exists, but before the reply arrives.
func (c *cloud) interrupt(t *testing.T, options aws.Options, order launcher.Order) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c.set(func() { c.lag, c.launched = 4, cancel })
	if _, err := aws.New(options).Boot(ctx, order, func(string) {}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the boot was not interrupted: %v", err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func TestLaunchIsHardenedAndTagged(t *testing.T) {
	c := newCloud(t)
	options, order := secured(t)
	options.DiskGiB = 50
	machine := boot(t, options, order)
	instance, disk := onlyInstance(t), volumes(t)[0]
	if instance.MetadataOptions.HttpTokens != types.HttpTokensStateRequired || *instance.Placement.AvailabilityZone != zoneA || machine.PublicAddress == "" {
		t.Errorf("metadata %+v, zone %s, machine %+v", instance.MetadataOptions, *instance.Placement.AvailabilityZone, machine)
	}
	if !*disk.Encrypted || *disk.Size != 50 || tag(disk.Tags, "deployment") != order.Deployment {
		t.Errorf("the disk has %d GiB, encrypted %t, tags %v", *disk.Size, *disk.Encrypted, disk.Tags)
	}
	if machine.HostKey != order.OneTimeHostKey.Public || c.count("CreateTags") > 0 {
		t.Errorf("host key %q, and %d requests to tag afterwards", machine.HostKey, c.count("CreateTags"))
	}
}

func TestImageIsDebiansNewestUnlessPinned(t *testing.T) {
	newCloud(t)
	options, order := secured(t)
	provider := aws.New(options)
	for _, c := range []struct{ name, offer, pinned, want string }{
		{"new", "m7i.large", "", newImage},
		{"arm", "m7g.large", "", armImage},
		{"pinned", "m7i.large", oldImage, oldImage},
		{"withdrawn", "m7i.large", "ami-00000000000000009", newImage},
		{"moved-to-arm", "m7g.large", oldImage, armImage},
	} {
		order.Name, order.Offer, order.Image = c.name, c.offer, c.pinned
		if machine, err := provider.Boot(t.Context(), order, func(string) {}); err != nil || machine.Image != c.want {
			t.Errorf("%s booted from %s, want %s (%v)", c.name, machine.Image, c.want, err)
		}
	}
	order.Name, order.Offer, order.Image, order.System = "trixie", "m7i.large", "", "debian-13"
	if machine, err := provider.Boot(t.Context(), order, func(string) {}); err != nil || machine.Image != "ami-00000000000000013" {
		t.Errorf("Debian 13 booted from %s (%v)", machine.Image, err)
	}
}

func TestInterruptedLaunchThatIsNotVisibleYet(t *testing.T) {
	for name, next := range map[string]func(*testing.T, aws.Options, launcher.Order){
		"is listed": func(t *testing.T, options aws.Options, order launcher.Order) {
			if machines, err := aws.New(options).List(t.Context(), order.Deployment); err != nil || len(machines) != 1 {
				t.Errorf("listed %v, %v", machines, err)
			}
		},
		"is adopted from another zone": func(t *testing.T, options aws.Options, order launcher.Order) {
			order.Zone = zoneB
			boot(t, options, order)
			onlyInstance(t)
		},
		"is adopted by its token alone": func(t *testing.T, _ aws.Options, order launcher.Order) {
			boot(t, aws.Options{Region: region}, order)
			onlyInstance(t)
		},
		"is adopted although the image has changed": func(t *testing.T, _ aws.Options, order launcher.Order) {
			order.Image = oldImage
			boot(t, aws.Options{Region: region}, order)
			onlyInstance(t)
		},
		"is destroyed": func(t *testing.T, options aws.Options, order launcher.Order) {
			must(t, aws.New(options).Destroy(t.Context(), order.Deployment, order.Name))
			if left := remains(t, ""); !slices.Equal(left, []string{"group front"}) {
				t.Errorf("left behind: %q", left)
			}
		},
		"is released without any notes": func(t *testing.T, _ aws.Options, order launcher.Order) {
			must(t, aws.New(aws.Options{Region: region}).Release(t.Context(), order.Deployment))
			wantNothingLeft(t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t)
			options, order := secured(t)
			c.interrupt(t, options, order)
			next(t, options, order)
		})
	}
}

func TestTerminatedMachineIsMadeAnew(t *testing.T) {
	c := newCloud(t)
	options, order := secured(t)
	boot(t, options, order)
	for _, stillListed := range []bool{true, false} {
		id := *onlyInstance(t).InstanceId
		must(t, aws.New(options).Destroy(t.Context(), order.Deployment, order.Name))
		if !stillListed {
			c.set(func() { c.hidden[id] = math.MaxInt })
		}
		if machine := boot(t, options, order); !machine.Running || *onlyInstance(t).InstanceId == id {
			t.Errorf("after %s was terminated, got %+v", id, machine)
		}
	}
}

func TestLackOfCapacityIsReportedAtOnce(t *testing.T) {
	c := newCloud(t)
	c.set(func() { c.full = func(zone string) bool { return zone == zoneA } })
	options, order := secured(t)
	_, err := aws.New(options).Boot(t.Context(), order, func(string) {})
	if lack, ok := errors.AsType[*launcher.NoCapacity](err); !ok || lack.Zone != zoneA || lack.Offer != order.Offer || c.count("RunInstances") != 1 {
		t.Fatalf("got %v after %d requests", err, c.count("RunInstances"))
	}
	order.Zone = zoneB
	machine := boot(t, options, order)
	if zone := *onlyInstance(t).Placement.AvailabilityZone; zone != zoneB {
		t.Errorf("the machine is in %s", zone)
	}

	stop(t, machine)
	c.set(func() {
		c.refusals["StartInstances"] = ec2Error(http.StatusInternalServerError, "InsufficientInstanceCapacity", "Insufficient capacity.")
	})
	_, err = aws.New(options).Boot(t.Context(), order, func(string) {})
	wantError(t, err, "no capacity", "its disk is kept")
	if _, ok := errors.AsType[*launcher.NoCapacity](err); ok {
		t.Error("a stopped machine would be made anew elsewhere")
	}
}

func TestInstanceThatEC2EndsAfterAcceptingItIsExplained(t *testing.T) {
	c := newCloud(t)
	options, order := secured(t)
	for reason, want := range map[string]string{
		"Server.InsufficientInstanceCapacity": "to be had in zone " + zoneA,
		"Client.VolumeLimitExceeded":          "a quota is exhausted",
		"Client.InternalError":                "default EBS key",
	} {
		c.set(func() {
			c.reword = strings.NewReplacer("Client.UserInitiatedShutdown", reason).Replace
			c.launched = func() {
				_, _ = moto.TerminateInstances(t.Context(), &ec2.TerminateInstancesInput{InstanceIds: []string{*current().instances[0].InstanceId}})
			}
		})
		_, err := aws.New(options).Boot(t.Context(), order, func(string) {})
		wantError(t, err, reason, want)
	}
}

func TestInstanceThatWillNotStartIsGivenUpOn(t *testing.T) {
	c := newCloud(t)
	options, order := secured(t)
	boot(t, options, order)
	c.set(func() {
		c.reword = func(listing string) string {
			state := []string{"stopped", "pending"}[c.calls["DescribeInstances"]%2]
			return strings.ReplaceAll(listing, "<name>running<", "<name>"+state+"<")
		}
	})
	_, err := aws.New(options).Boot(t.Context(), order, func(string) {})
	wantError(t, err, "keeps stopping")
}

func TestRefusalsNameTheirCause(t *testing.T) {
	c := newCloud(t)
	options, order := secured(t)
	provider := aws.New(options)
	for _, r := range []struct{ code, message, want string }{
		{"AuthFailure", "Not valid.", "does not accept the credentials from AWS_ACCESS_KEY_ID"},
		{"ExpiredToken", "Expired.", "have expired"},
		{"UnauthorizedOperation", "Not authorized.", "lack the permission ec2:RunInstances"},
		{"UnauthorizedOperation", "User: u is not authorized to perform: ec2:CreateTags on resource: r", "lack the permission ec2:CreateTags"},
		{"VcpuLimitExceeded", "Your vCPU limit is 8.", "quota of the account in us-east-1 is exhausted (VcpuLimitExceeded: Your vCPU limit is 8)"},
	} {
		before := c.count("RunInstances")
		c.set(func() { c.refusals["RunInstances"] = ec2Error(http.StatusBadRequest, r.code, r.message) })
		_, err := provider.Boot(t.Context(), order, func(string) {})
		wantError(t, err, "cannot launch machine m1", r.want)
		if sent := c.count("RunInstances") - before; sent != 1 {
			t.Errorf("%s was sent %d times", r.code, sent)
		}
	}
}

func TestQuotaIsCheckedWhereItMayBeRead(t *testing.T) {
	c := newCloud(t)
	options, first := secured(t)
	boot(t, options, first)
	second, third := first, first
	second.Name, third.Name = "m2", "m3"
	provider := aws.New(options)
	must(t, provider.Admit(t.Context(), []launcher.Order{second, third}))
	c.set(func() { c.vCPUs = 5 })
	must(t, provider.Admit(t.Context(), []launcher.Order{first, second}))
	wantError(t, provider.Admit(t.Context(), []launcher.Order{second, third}), "need 4 vCPUs", "uses 2 of its quota of 5", "L-1216C47A")
}

func TestSecureRemovesRulesAddedByHand(t *testing.T) {
	newCloud(t)
	options, order := secured(t)
	boot(t, options, order)
	_, err := moto.AuthorizeSecurityGroupIngress(t.Context(), &ec2.AuthorizeSecurityGroupIngressInput{
		GroupId: onlyInstance(t).SecurityGroups[0].GroupId,
		IpPermissions: []types.IpPermission{
			{IpProtocol: new("-1"), IpRanges: []types.IpRange{{CidrIp: new("0.0.0.0/0")}}},
			{IpProtocol: new("udp"), FromPort: new(int32(53)), ToPort: new(int32(53)), Ipv6Ranges: []types.Ipv6Range{{CidrIpv6: new("::/0")}}},
		},
	})
	must(t, err)
	must(t, aws.New(options).Secure(t.Context(), order.Deployment, frontOnly))
	if rules := look(t).rules(onlyInstance(t)); !slices.Equal(rules, frontOnly[0].Rules) {
		t.Errorf("the rules are %+v", rules)
	}
	must(t, aws.New(options).Secure(t.Context(), order.Deployment, nil))
	if rules := look(t).rules(onlyInstance(t)); len(rules) > 0 {
		t.Errorf("a machine in no wanted group lets in %+v", rules)
	}
}
