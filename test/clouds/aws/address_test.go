//go:build linux

package aws

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	dns "github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/dnscheck/dnstest"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/aws"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
	targets "github.com/lipari-deploy/lipari/internal/target"
	"github.com/lipari-deploy/lipari/test/internal/faults"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

// A namedSite is a deployment on the emulated cloud whose agents only pretend. Each of its commands
// has a provider of its own, as each process does.
type namedSite struct {
	home, cache string
	// running is the run that a fault may cut short.
	running atomic.Pointer[assistant.Run]
}

func (s *namedSite) open(t *testing.T) *assistant.Assistant {
	t.Helper()
	provider := aws.New(aws.Options{Region: region, Cache: s.cache})
	a, err := assistant.Open(t.Context(), assistant.Options{Home: s.home, Cache: s.cache, Targets: []*targets.Target{{
		Kind: "aws", Cloud: true, Provider: provider, Addresses: provider, Agents: simulated.New(simulated.Options{}),
	}}})
	must(t, err)
	t.Cleanup(func() { a.Close() })
	return a
}

// run deploys a design with these lines, or removes the deployment if there are none.
func (s *namedSite) run(t *testing.T, lines string) (p *assistant.Plan, err error) {
	t.Helper()
	a := s.open(t)
	if lines == "" {
		p, err = a.PlanRemoval(t.Context(), "site")
	} else {
		d, faulty := design.Parse("site.yaml", []byte(lines+"\ntarget: "+target+"\nservices: {static-site: {set: {content: Hello there}}}"))
		must(t, faulty)
		p, err = a.Plan(t.Context(), assistant.Request{Design: d, Local: true})
	}
	if err != nil {
		return nil, err
	}
	run, err := a.Start(t.Context(), p, assistant.RunOptions{NoRollback: true})
	must(t, err)
	s.running.Store(run)
	return p, run.Wait()
}

// persist runs until a run is not cut short, and returns how many were.
func (s *namedSite) persist(t *testing.T, lines string) (cuts int) {
	t.Helper()
	for ; ; cuts++ {
		_, err := s.run(t, lines)
		if err == nil {
			return cuts
		} else if !strings.Contains(err.Error(), "cancelled") || cuts == 10 {
			t.Fatal(err)
		}
	}
}

func TestAnAddressAndItsRecordFollowTheFrontDespiteFaultsAndKills(t *testing.T) {
	s := &namedSite{home: t.TempDir(), cache: t.TempDir()}
	// The first run that makes each kind of change is cancelled as it does, and never hears the reply.
	cutAt := func(match func(faults.Request) bool) faults.Rule {
		return faults.Rule{Fault: faults.Lost, Share: 1, Times: 1, Match: func(request faults.Request) bool {
			if !match(request) {
				return false
			}
			s.running.Load().Cancel()
			return true
		}}
	}
	c := newCloud(t,
		faults.Rule{Fault: faults.Throttled, Share: 1, Times: 1, Match: isAction("AllocateAddress")},
		cutAt(isAction("AllocateAddress")), cutAt(isAction("AssociateAddress")), cutAt(isRecordChange), cutAt(isAction("ReleaseAddress")),
		faults.Rule{Fault: faults.FailedAfter, Share: 1, Times: 1, Match: isRecordChange},
		faults.Rule{Fault: faults.Lost, Share: 1, Times: 1, Match: isAddressChange},
		faults.Rule{Fault: faults.Throttled, Share: 0.03})
	c.set(func() { c.lag, c.hourly = 2, map[string]string{nativeType: "0.1"} })
	parent, zone := newHostedZone(t, "site.test"), newHostedZone(t, "blog.site.test")
	const named = "domain: blog.site.test\ndns: {wait: 0}"

	if cuts := s.persist(t, named); cuts != 3 {
		t.Errorf("%d runs were cut short, want those that allocated, associated and wrote", cuts)
	}
	ip := onlyElasticIP(t)
	zone.want(t, "blog.site.test A "+ip, "_lipari.blog.site.test TXT")
	parent.want(t)

	_, err := moto.TerminateInstances(t.Context(), &ec2.TerminateInstancesInput{InstanceIds: []string{*onlyInstance(t).InstanceId}})
	must(t, err)
	s.persist(t, strings.Replace(named, "blog.site.test", "site.test", 1))
	if now := onlyElasticIP(t); now != ip || c.count("AllocateAddress") != 1 {
		t.Errorf("the new machine has %s, not %s, after %d allocations", now, ip, c.count("AllocateAddress"))
	}
	zone.want(t)
	parent.want(t, "site.test A "+ip, "_lipari.site.test TXT")

	if cuts := s.persist(t, ""); cuts != 1 {
		t.Errorf("%d removals were cut short, want the one that released", cuts)
	}
	parent.want(t)
	wantNothingLeft(t)
}

func TestARecordThatLipariDidNotWriteIsReplacedOnlyOnRequest(t *testing.T) {
	c := newCloud(t)
	c.set(func() { c.hourly = map[string]string{nativeType: "0.1"} })
	s, zone := &namedSite{home: t.TempDir(), cache: t.TempDir()}, newHostedZone(t, "site.test")
	zone.set(t, "site.test", dns.RRTypeA, "192.0.2.9")
	zone.set(t, "www.site.test", dns.RRTypeCname, "site.test.")
	const named, alias = "domain: [site.test, www.site.test]\ndns: {wait: 0", "www.site.test CNAME site.test."

	_, err := s.run(t, named+"}")
	wantError(t, err, "site.yaml:1:10", "already has the record A 192.0.2.9", "replace: true")
	wantNothingLeft(t)

	p, err := s.run(t, named+", replace: true}")
	must(t, err)
	if r := p.Report; r.DNSRecords[0].Replaces != "A 192.0.2.9" || r.DNSRecords[1].Keeper == design.DNSRoute53 || r.Addresses[0].Cost != 365 {
		t.Errorf("the plan has %+v and %+v", r.DNSRecords, r.Addresses)
	}
	zone.want(t, "site.test A "+onlyElasticIP(t), "_lipari.site.test TXT", alias)

	zone.set(t, "site.test", dns.RRTypeA, "192.0.2.10")
	record := launcher.Record{Deployment: tag(onlyInstance(t).Tags, "deployment"), Zone: string(zone), Name: "site.test"}
	wantError(t, aws.Route53("").Write(t.Context(), record, "192.0.2.1", "A 192.0.2.9", func(string) {}), "A 192.0.2.10", "left as it is")

	s.persist(t, "name: site")
	zone.want(t, "site.test A 192.0.2.10", alias)
	if left := elasticIPs(t); len(left) > 0 || onlyInstance(t).PublicIpAddress == nil {
		t.Errorf("without the domain there are %d Elastic IPs, or the machine has no address", len(left))
	}
}

func TestARunGoesOnOverSSHWhileAddressesChange(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") != "1" {
		t.Skip("set LIPARI_TEST_FULL=1 to run this slow test")
	}
	c := newCloud(t)
	c.set(func() { c.hourly = map[string]string{nativeType: "0.1"} })
	rig.Follow(t, servers)
	l, names := rig.NewLipari(t, "site"), dnstest.Start(t)
	bare := "name: site\ntarget: " + target + "\nservices: {static-site: {set: {content: Hello there}}}\n"
	l.Design(t, fmt.Sprintf("%sdomain: site.test\ndns: {name_servers: '%s'}\n", bare, names.Address))
	var printed strings.Builder
	up := l.Command(t.Context(), "up", l.File, "--yes")
	up.Stdout, up.Stderr = &printed, &printed
	must(t, up.Start())
	// The user creates the record once Lipari has looked for it twice.
	rig.Eventually(t, "a look at the name", func() bool { return names.Asked() > 1 })
	ip := onlyElasticIP(t)
	names.Set("site.test", ip)
	if err := up.Wait(); err != nil || !strings.Contains(printed.String(), `waiting for you to create the DNS record "site.test. 300 IN A `+ip) {
		t.Fatalf("up did not print the record, or failed: %v\n%s", err, &printed)
	}
	serves := func() {
		t.Helper()
		client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		response, err := client.Get("http://" + *onlyInstance(t).PublicIpAddress)
		must(t, err)
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			t.Errorf("the site answers %s", response.Status)
		}
		l.CheckNothingToDo(t)
	}
	serves()

	l.Design(t, bare)
	l.Up(t)
	rig.Eventually(t, "the machine to answer at its new address", func() bool { _, err := l.Try(t, "status", l.Name); return err == nil })
	serves()
	l.Down(t)
	wantNothingLeft(t)
}
