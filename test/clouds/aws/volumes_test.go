//go:build linux

package aws

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/aws"
	"github.com/lipari-deploy/lipari/internal/providertest"
	"github.com/lipari-deploy/lipari/test/internal/faults"
)

var newVolumeID = regexp.MustCompile(`<volumeId>(vol-\w+)<`)

// An ebs is a cloud with what AWS documents of volumes and moto lacks: client tokens, late visibility,
// and the refusals of a request that meets its own effect.
type ebs struct {
	*cloud
	turn    sync.Mutex
	created map[string]faults.Reply
	// changed is called once a request has taken effect, before its reply is sent.
	changed func()
}

func newEBS(t *testing.T, rules ...faults.Rule) *ebs {
	t.Helper()
	e := &ebs{cloud: newCloud(t), created: map[string]faults.Reply{}, changed: func() {}}
	e.proxy = faults.New(faults.Options{Upstream: motoURL, Seed: 1, Rules: rules, Hook: e.answerAboutVolumes, Refusal: wordFault})
	server := httptest.NewServer(e.proxy)
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	return e
}

func (e *ebs) answerAboutVolumes(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
	e.turn.Lock()
	defer e.turn.Unlock()
	action, params := actionOf(request)
	if reply, used := e.created[params.Get("ClientToken")]; used {
		return reply
	}
	if id := params.Get("VolumeId"); id != "" {
		found, err := moto.DescribeVolumes(context.Background(), &ec2.DescribeVolumesInput{VolumeIds: []string{id}})
		switch attached := err == nil && len(found.Volumes[0].Attachments) > 0; {
		case err != nil:
		case attached && (action == "AttachVolume" || action == "DeleteVolume"):
			return ec2Error(http.StatusBadRequest, "VolumeInUse", id+" is already attached to an instance")
		case !attached && action == "DetachVolume":
			return ec2Error(http.StatusBadRequest, "IncorrectState", "Volume "+id+" is in the 'available' state.")
		}
	}
	reply := e.answer(request, forward)
	if action == "CreateVolume" && reply.Status == http.StatusOK {
		e.created[params.Get("ClientToken")] = reply
		e.set(func() { e.hidden[string(newVolumeID.FindSubmatch(reply.Body)[1])] = 3 })
	}
	if isChange(request) {
		e.changed()
	}
	return reply
}

// persist ends each run as its first change takes effect, before it can hear of that, until one makes none.
func (e *ebs) persist(t *testing.T, run func(context.Context) error) (kills int) {
	t.Helper()
	for ; kills < 10; kills++ {
		ctx, cancel := context.WithCancel(t.Context())
		e.turn.Lock()
		e.changed = cancel
		e.turn.Unlock()
		if err := run(ctx); ctx.Err() == nil {
			must(t, err)
			break
		}
	}
	return kills
}

func dataVolumes(t *testing.T) []types.Volume {
	t.Helper()
	return slices.DeleteFunc(volumes(t), func(v types.Volume) bool { return tag(v.Tags, "data") == "" })
}

func TestVolumesConformThroughFaults(t *testing.T) {
	var rules []faults.Rule
	for _, action := range []string{"CreateVolume", "AttachVolume", "ModifyVolume", "DetachVolume", "DeleteVolume"} {
		for _, fault := range []faults.Fault{faults.Throttled, faults.Lost, faults.FailedAfter} {
			rules = append(rules, faults.Rule{Fault: fault, Share: 1, Times: 1, Match: isAction(action)})
		}
	}
	e := newEBS(t, append(rules, faults.Rule{Fault: faults.Throttled, Share: 0.03}, faults.Rule{Fault: faults.Failed, Share: 0.02})...)
	options := aws.Options{Region: region, Cache: t.TempDir()}
	providertest.RunVolumes(t, providertest.Subject{New: func(*testing.T) launcher.Provider { return aws.New(options) }, Remains: remains})
	wantNothingLeft(t)
	if injected := e.proxy.Injected(); len(injected) < 4 {
		t.Errorf("only these faults were injected: %v", injected)
	}
}

func TestVolumesOfRunsKilledAfterEachChangeAreAdoptedAndReleased(t *testing.T) {
	e := newEBS(t)
	options, machine := secured(t)
	boot(t, options, machine)
	order := launcher.VolumeOrder{Deployment: machine.Deployment, Name: "v1", Token: "first", GiB: 20, Machine: "m1", Zone: zoneA}
	var made launcher.Volume
	attach := func(ctx context.Context) (err error) {
		made, err = aws.New(options).AttachVolume(ctx, order, func(string) {})
		return err
	}
	kills := e.persist(t, attach)
	order.GiB = 30
	if kills += e.persist(t, attach); kills != 3 || e.count("CreateVolume") != 1 {
		t.Errorf("%d changes were made, want a creation, an attachment and a modification", kills)
	}
	all := dataVolumes(t)
	if len(all) != 1 || !*all[0].Encrypted || all[0].VolumeType != types.VolumeTypeGp3 || *all[0].Size != 30 || *all[0].AvailabilityZone != zoneA {
		t.Fatalf("the volumes are %+v", all)
	}
	if want := []string{"/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_vol" + (*all[0].VolumeId)[len("vol-"):], "/dev/xvdf"}; !slices.Equal(made.Devices, want) {
		t.Errorf("the devices are %q, want %q", made.Devices, want)
	}

	ctx, cancel := context.WithCancel(t.Context())
	e.changed, order.Name = cancel, "v2"
	if attach(ctx) == nil || len(dataVolumes(t)) != 2 {
		t.Fatal("the second volume was not left half made")
	}
	must(t, aws.New(options).Release(t.Context(), order.Deployment))
	wantNothingLeft(t)
}

func TestVolumesThatCannotGrowYetSaySo(t *testing.T) {
	e := newEBS(t)
	options, machine := secured(t)
	boot(t, options, machine)
	order := launcher.VolumeOrder{Deployment: machine.Deployment, Name: "v1", Token: "first", GiB: 20, Machine: "m1", Zone: zoneA}
	_, err := aws.New(options).AttachVolume(t.Context(), order, func(string) {})
	must(t, err)
	e.set(func() {
		e.refusals["ModifyVolume"] = ec2Error(http.StatusBadRequest, "VolumeModificationRateExceeded", "Wait at least 6 hours.")
	})
	order.GiB = 30
	_, err = aws.New(options).AttachVolume(t.Context(), order, func(string) {})
	wantError(t, err, "cannot grow volume v1 yet", "Wait at least 6 hours")
}
