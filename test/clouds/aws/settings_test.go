//go:build linux

package aws

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/lipari-deploy/lipari/internal/provider/aws"
	"github.com/lipari-deploy/lipari/internal/providertest"
	"github.com/lipari-deploy/lipari/test/internal/faults"
)

// ownVPC returns a private subnet in zone a, and a public one in zone b.
func ownVPC(t *testing.T) (private, public string) {
	t.Helper()
	ctx := t.Context()
	made, err := moto.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.1.0.0/16")})
	must(t, err)
	vpc := made.Vpc.VpcId
	subnet := func(block, zone string) string {
		made, err := moto.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: &block, AvailabilityZone: &zone})
		must(t, err)
		return *made.Subnet.SubnetId
	}
	private, public = subnet("10.1.1.0/24", zoneA), subnet("10.1.2.0/24", zoneB)
	gateway, err := moto.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{})
	must(t, err)
	table, err := moto.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: vpc})
	must(t, err)
	_, err = moto.CreateRoute(ctx, &ec2.CreateRouteInput{
		RouteTableId: table.RouteTable.RouteTableId, DestinationCidrBlock: new("0.0.0.0/0"), GatewayId: gateway.InternetGateway.InternetGatewayId,
	})
	must(t, err)
	_, err = moto.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: table.RouteTable.RouteTableId, SubnetId: &public})
	must(t, err)
	return private, public
}

func TestGivenSubnetsDecideZonesAndAddresses(t *testing.T) {
	newCloud(t)
	private, public := ownVPC(t)
	for _, c := range []struct {
		subnet, zone, prefix string
		cents                int64
	}{{private, zoneA, "10.1.1.", 1080}, {public, zoneB, "10.1.2.", 1445}} {
		options := aws.Options{Region: region, Subnets: []string{c.subnet}, DiskGiB: 10, Prices: map[string]int64{"m7i.large": 1000}}
		if offer := offers(t, options)["m7i.large"]; offer.Cents != c.cents || !slices.Equal(offer.Zones, []string{c.zone}) {
			t.Errorf("the offer in %s is %+v", c.zone, offer)
		}
		order := providertest.NewOrder(t, providertest.NewDeployment(), "m1", "m7i.large", "front")
		order.Zone = c.zone
		must(t, aws.New(options).Secure(t.Context(), order.Deployment, frontOnly))
		if m := boot(t, options, order); !strings.HasPrefix(m.Address, c.prefix) || (m.PublicAddress != "") != (c.subnet == public) {
			t.Errorf("the machine in %s is %+v", c.zone, m)
		}
		wantError(t, aws.New(aws.Options{Region: region}).Secure(t.Context(), order.Deployment, frontOnly), "cannot move the deployment")
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	newCloud(t)
	private, public := ownVPC(t)
	elsewhere, _ := ownVPC(t)
	for want, options := range map[string]aws.Options{
		"no such subnet":      {Region: region, Subnets: []string{public, "subnet-0"}},
		"different VPCs":      {Region: region, Subnets: []string{public, elsewhere}},
		"only public subnets": {Region: region, Subnets: []string{public, private}},
		"not a region's code": {Region: zoneA},
		"nobody":              {Region: region, Profile: "nobody"},
		"from 8 to 2047 GiB":  {Region: region, DiskGiB: 4},
	} {
		_, err := aws.New(options).Offers(t.Context())
		wantError(t, err, want)
	}
}

func TestMissingSettingsAreAskedFor(t *testing.T) {
	c := newCloud(t)
	t.Setenv("AWS_REGION", region)
	wantAsked(t, aws.Options{}, "region")
	c.set(func() {
		c.refusals["DescribeSubnets"] = faults.Reply{Status: http.StatusOK, Body: []byte("<DescribeSubnetsResponse><subnetSet/></DescribeSubnetsResponse>")}
	})
	wantAsked(t, aws.Options{Region: region}, "subnets")
}

func TestCredentialsAreFoundWithoutTheNetwork(t *testing.T) {
	c := newCloud(t)
	keys, config := filepath.Join(t.TempDir(), "credentials"), filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(keys, []byte("[work]\r\naws_access_key_id = a\r\naws_secret_access_key = b\r\n"), 0o600))
	must(t, os.WriteFile(config, []byte("[default]\nregion = eu-west-1\n[profile work]\nregion = us-east-1\n"+
		"[profile admin]\nrole_arn = arn:aws:iam::123456789012:role/admin\nsource_profile = work\n"), 0o600))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", keys)
	t.Setenv("AWS_CONFIG_FILE", config)
	want := func(profile string, ok bool, detail string) {
		t.Helper()
		if got := aws.New(aws.Options{Profile: profile}).Diagnose(t.Context())[0]; got.OK != ok || !strings.Contains(got.Detail, detail) {
			t.Errorf("profile %q: got %+v, want %q", profile, got, detail)
		}
	}
	want("", true, "AWS_ACCESS_KEY_ID")
	want("work", true, keys)
	want("admin", true, config)
	want("nobody", false, "none for profile nobody")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	want("", false, "none for profile default")
	wantError(t, aws.New(aws.Options{Region: region}).Prepare(t.Context(), "d"), "cannot find AWS credentials", "aws configure")
	if sent := c.count("GetCallerIdentity") + c.count("AssumeRole"); sent > 0 {
		t.Errorf("%d requests were sent", sent)
	}
	if scope, err := aws.New(aws.Options{Region: "us-east-1", Profile: "work"}).Scope(t.Context()); err != nil || scope != "account 123456789012 in us-east-1" {
		t.Errorf("the scope is %q (%v)", scope, err)
	}
}
