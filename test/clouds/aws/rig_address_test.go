//go:build linux

package aws

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	dns "github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/lipari-deploy/lipari/test/internal/faults"
)

var (
	motoZones = route53.New(route53.Options{
		Region: region, BaseEndpoint: new(motoURL), Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	})
	newAllocation = regexp.MustCompile(`<allocationId>(eipalloc-\w+)<`)
)

// answerAddress hides a new Elastic IP for a while. Its listing has no pages.
func (c *cloud) answerAddress(action string, request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
	if id := c.conceals(request.Body); strings.HasPrefix(id, "i-") {
		return ec2Error(http.StatusBadRequest, "InvalidInstanceID.NotFound", id+" does not exist")
	} else if id != "" {
		return ec2Error(http.StatusBadRequest, "InvalidAllocationID.NotFound", id+" does not exist")
	}
	reply := forward(request)
	if match := newAllocation.FindSubmatch(reply.Body); action == "AllocateAddress" && match != nil {
		c.hidden[string(match[1])] = c.lag
	} else if action == "DescribeAddresses" {
		reply.Body = c.withoutHidden(reply.Body)
	}
	return reply
}

func isAddressChange(request faults.Request) bool {
	action, _ := actionOf(request)
	return strings.HasSuffix(action, "Address")
}

func isRecordChange(request faults.Request) bool {
	return request.Method == http.MethodPost && strings.Contains(request.Target, "/rrset")
}

func elasticIPs(t *testing.T) []types.Address {
	t.Helper()
	listed, err := moto.DescribeAddresses(t.Context(), &ec2.DescribeAddressesInput{})
	must(t, err)
	return listed.Addresses
}

// onlyElasticIP returns the one address of the account, which must be on its one instance.
func onlyElasticIP(t *testing.T) string {
	t.Helper()
	addresses, instance := elasticIPs(t), onlyInstance(t)
	if len(addresses) != 1 || *addresses[0].PublicIp != *instance.PublicIpAddress || tag(addresses[0].Tags, "deployment") != tag(instance.Tags, "deployment") {
		t.Fatalf("want one tagged Elastic IP, which is %s; there are %d", *instance.PublicIpAddress, len(addresses))
	}
	return *addresses[0].PublicIp
}

// A hostedZone is the id of one.
type hostedZone string

func newHostedZone(t *testing.T, name string) hostedZone {
	t.Helper()
	made, err := motoZones.CreateHostedZone(t.Context(), &route53.CreateHostedZoneInput{Name: &name, CallerReference: &name})
	must(t, err)
	return hostedZone(*made.HostedZone.Id)
}

func (z hostedZone) set(t *testing.T, name string, kind dns.RRType, value string) {
	t.Helper()
	_, err := motoZones.ChangeResourceRecordSets(t.Context(), &route53.ChangeResourceRecordSetsInput{
		HostedZoneId: new(string(z)), ChangeBatch: &dns.ChangeBatch{Changes: []dns.Change{{Action: dns.ChangeActionUpsert, ResourceRecordSet: &dns.ResourceRecordSet{
			Name: new(name + "."), Type: kind, TTL: new(int64(60)), ResourceRecords: []dns.ResourceRecord{{Value: &value}},
		}}}},
	})
	must(t, err)
}

// want checks all but the zone's own records. A TXT record is given without its value.
func (z hostedZone) want(t *testing.T, want ...string) {
	t.Helper()
	listed, err := motoZones.ListResourceRecordSets(t.Context(), &route53.ListResourceRecordSetsInput{HostedZoneId: new(string(z))})
	must(t, err)
	var got []string
	for _, set := range listed.ResourceRecordSets {
		switch name := strings.TrimSuffix(*set.Name, ".") + " " + string(set.Type); set.Type {
		case dns.RRTypeNs, dns.RRTypeSoa:
		case dns.RRTypeTxt:
			got = append(got, name)
		default:
			got = append(got, name+" "+*set.ResourceRecords[0].Value)
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the zone has %q, want %q", got, want)
	}
}
