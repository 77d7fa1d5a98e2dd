package aws

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/internal/memo"
)

const (
	// globalRegion signs the requests to Route 53, which is in no region.
	globalRegion = "us-east-1"
	// A record cannot be tagged. So a TXT record under markPrefix, which is written in the same request,
	// says which deployment wrote it and with what value.
	markPrefix = "_lipari."
	noZone     = "NoSuchHostedZone"
	// outdated is the refusal of a change to records that are not as they were read.
	outdated = "InvalidChangeBatch"
)

// Route53 returns the hosted zones of a profile's account, or with no profile those of the standard
// credentials. It contacts nothing.
func Route53(profile string) launcher.Zones {
	return &zones{provider: New(Options{Region: globalRegion, Profile: profile})}
}

type zones struct {
	provider *Provider
	listed   memo.Value[[]types.HostedZone]
}

// Find takes the zone with the longest name.
func (z *zones) Find(ctx context.Context, name string) (string, error) {
	a, err := z.provider.connect(ctx)
	if err != nil {
		return "", err
	}
	all, err := z.listed.Get(func() ([]types.HostedZone, error) {
		return allPages(ctx, route53.NewListHostedZonesPaginator(a.route53, &route53.ListHostedZonesInput{}),
			func(page *route53.ListHostedZonesOutput) []types.HostedZone { return page.HostedZones })
	})
	if hasCode(err, "AccessDenied", "AccessDeniedException") {
		return "", fmt.Errorf("%w: they lack route53:ListHostedZones", launcher.ErrDenied)
	} else if err != nil {
		return "", a.cannot("list the hosted zones", err)
	}
	for rest := name; rest != ""; _, rest, _ = strings.Cut(rest, ".") {
		var ids []string
		for _, zone := range all {
			if plainName(zone.Name) == rest && !orZero(zone.Config).PrivateZone {
				ids = append(ids, strings.TrimPrefix(*zone.Id, "/hostedzone/"))
			}
		}
		if len(ids) > 1 {
			return "", fmt.Errorf("the hosted zones %s are each for %s", strings.Join(ids, " and "), rest)
		} else if len(ids) == 1 {
			return ids[0], nil
		}
	}
	return "", fmt.Errorf("%w for %s in Route 53", launcher.ErrNoZone, name)
}

func plainName(name *string) string {
	return strings.ToLower(strings.TrimSuffix(sdk.ToString(name), "."))
}

// An entry is what a zone holds for one name.
type entry struct {
	*account
	launcher.Record
	// leads holds the record sets that say where the name leads, and mark is nil if there is none.
	leads []types.ResourceRecordSet
	mark  *types.ResourceRecordSet
}

func (z *zones) entry(ctx context.Context, record launcher.Record) (*entry, error) {
	a, err := z.provider.connect(ctx)
	if err != nil {
		return nil, err
	}
	e := &entry{account: a, Record: record}
	if e.leads, err = e.sets(ctx, record.Name, types.RRTypeA, types.RRTypeAaaa, types.RRTypeCname); err != nil {
		return nil, err
	}
	marks, err := e.sets(ctx, markPrefix+record.Name, types.RRTypeTxt)
	if len(marks) > 0 {
		e.mark = &marks[0]
	}
	return e, err
}

// sets returns a name's record sets of some types. A listing starts at a name, and runs on to others.
func (e *entry) sets(ctx context.Context, name string, kinds ...types.RRType) (found []types.ResourceRecordSet, err error) {
	pages := route53.NewListResourceRecordSetsPaginator(e.route53, &route53.ListResourceRecordSetsInput{
		HostedZoneId: &e.Zone, StartRecordName: new(name + "."), MaxItems: new(int32(20)),
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if hasCode(err, noZone) {
			return nil, fmt.Errorf("%w with the id %s", launcher.ErrNoZone, e.Zone)
		} else if err != nil {
			return nil, e.cannot("read the DNS records of "+name, err)
		}
		for _, set := range page.ResourceRecordSets {
			if plainName(set.Name) != name {
				return found, nil
			}
			if slices.Contains(kinds, set.Type) {
				found = append(found, set)
			}
		}
	}
	return found, nil
}

func valuesOf(set types.ResourceRecordSet) []string {
	if set.AliasTarget != nil {
		return []string{plainName(set.AliasTarget.DNSName)}
	}
	var values []string
	for _, record := range set.ResourceRecords {
		values = append(values, plainName(record.Value))
	}
	return values
}

func (e *entry) markText(address string) string {
	return `"deployment=` + e.Deployment + " address=" + address + `"`
}

// marked returns the address that the deployment last wrote, or "".
func (e *entry) marked() string {
	if e.mark == nil || len(e.mark.ResourceRecords) != 1 {
		return ""
	}
	address, ours := strings.CutPrefix(strings.Trim(valuesOf(*e.mark)[0], `"`), "deployment="+e.Deployment+" address=")
	if !ours {
		return ""
	}
	return address
}

// rivals returns the sets that the deployment's record is, or would take the place of. An AAAA record
// is left beside an IPv4 address.
func (e *entry) rivals(address string) []types.ResourceRecordSet {
	return slices.DeleteFunc(slices.Clone(e.leads), func(set types.ResourceRecordSet) bool {
		return set.Type != types.RRTypeCname && set.Type != typeOf(address)
	})
}

func typeOf(address string) types.RRType {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Is6() {
		return types.RRTypeAaaa
	}
	return types.RRTypeA
}

func (e *entry) destination(address string) (d launcher.Destination) {
	rivals := e.rivals(address)
	var texts []string
	for _, set := range rivals {
		kind := string(set.Type)
		if set.AliasTarget != nil {
			kind = "alias of"
		}
		texts = append(texts, kind+" "+strings.Join(valuesOf(set), ", "))
	}
	d.Text = strings.Join(texts, "; ")
	d.IPv6 = len(rivals) < len(e.leads) && typeOf(address) == types.RRTypeA
	if len(rivals) == 1 && len(valuesOf(rivals[0])) == 1 && rivals[0].SetIdentifier == nil {
		d.Target = valuesOf(rivals[0])[0]
		d.Own = d.Target == e.marked()
	}
	return d
}

func (z *zones) Read(ctx context.Context, record launcher.Record) (launcher.Destination, error) {
	e, err := z.entry(ctx, record)
	if err != nil {
		return launcher.Destination{}, err
	}
	return e.destination(e.marked()), nil
}

func (z *zones) Write(ctx context.Context, record launcher.Record, address, replaces string, waiting func(string)) error {
	return z.change(ctx, record, waiting, func(e *entry) ([]types.Change, error) {
		switch d := e.destination(address); {
		case d.Target == address:
			return nil, nil
		case d.Text != "" && !d.Own && d.Text != replaces:
			return nil, fmt.Errorf("%s has the record %s, which this deployment did not write; it is left as it is", record.Name, d.Text)
		}
		changes := deletions(e.rivals(address))
		if e.mark != nil {
			changes = append(changes, deletions([]types.ResourceRecordSet{*e.mark})...)
		}
		return append(changes, creation(record.Name, typeOf(address), address), creation(markPrefix+record.Name, types.RRTypeTxt, e.markText(address))), nil
	})
}

func (z *zones) Erase(ctx context.Context, record launcher.Record) error {
	err := z.change(ctx, record, nil, func(e *entry) ([]types.Change, error) {
		address := e.marked()
		if address == "" {
			return nil, nil
		}
		own := []types.ResourceRecordSet{*e.mark}
		if e.destination(address).Own {
			own = append(own, e.rivals(address)...)
		}
		return deletions(own), nil
	})
	if errors.Is(err, launcher.ErrNoZone) {
		return nil
	}
	return err
}

func deletions(sets []types.ResourceRecordSet) []types.Change {
	changes := make([]types.Change, len(sets))
	for i := range sets {
		changes[i] = types.Change{Action: types.ChangeActionDelete, ResourceRecordSet: &sets[i]}
	}
	return changes
}

func creation(name string, kind types.RRType, value string) types.Change {
	return types.Change{Action: types.ChangeActionCreate, ResourceRecordSet: &types.ResourceRecordSet{
		Name: new(name + "."), Type: kind, TTL: new(int64(launcher.RecordTTL)), ResourceRecords: []types.ResourceRecord{{Value: &value}},
	}}
}

// change reads an entry and sends the changes that follow from it. Route 53 takes all or none, and
// deletes only what is exactly as described, so no edit made in between is lost. A refusal, which
// also follows a lost reply, leads to another reading. With waiting set, it awaits the zone's servers.
func (z *zones) change(ctx context.Context, record launcher.Record, waiting func(string), decide func(*entry) ([]types.Change, error)) error {
	for try := 1; ; try++ {
		e, err := z.entry(ctx, record)
		if err != nil {
			return err
		}
		changes, err := decide(e)
		if err != nil || len(changes) == 0 {
			return err
		}
		sent, err := e.route53.ChangeResourceRecordSets(ctx, &route53.ChangeResourceRecordSetsInput{
			HostedZoneId: &record.Zone, ChangeBatch: &types.ChangeBatch{Comment: new("Lipari deployment " + record.Deployment), Changes: changes},
		})
		switch {
		case hasCode(err, outdated) && try < optionalAttempts:
		case err != nil || waiting == nil:
			return e.cannot("change the DNS record of "+record.Name, err)
		default:
			return e.awaitChange(ctx, sent.ChangeInfo.Id, waiting)
		}
	}
}

func (e *entry) awaitChange(ctx context.Context, id *string, waiting func(string)) error {
	return poll(ctx, visibleWithin, waiting, func() (string, error) {
		change, err := e.route53.GetChange(ctx, &route53.GetChangeInput{Id: id})
		if err != nil || change.ChangeInfo.Status == types.ChangeStatusInsync {
			return "", e.cannot("follow the change to the DNS record of "+e.Name, err)
		}
		return "Route 53 to pass " + e.Name + " on to its name servers", nil
	})
}
