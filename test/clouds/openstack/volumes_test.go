//go:build linux

package openstack_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack"
	"github.com/lipari-deploy/lipari/internal/providertest"
	"github.com/lipari-deploy/lipari/test/internal/faults"
)

// A cinder stands in for the service that the lab lacks, and for Nova's calls to it, as their API
// references describe them. Each change shows as under way for one look.
type cinder struct {
	mu      sync.Mutex
	volumes []*cinderVolume
	made    int
	// changed is called once a request has taken effect, before its reply is sent.
	changed func()
}

type cinderVolume struct {
	ID          string              `json:"id"`
	Status      string              `json:"status"`
	Size        int                 `json:"size"`
	Type        string              `json:"volume_type"`
	Encrypted   bool                `json:"encrypted"`
	Metadata    map[string]string   `json:"metadata"`
	Attachments []map[string]string `json:"attachments"`
	// settle ends the change that is under way.
	settle func()
}

var (
	cinderPath     = regexp.MustCompile(`^/v3/p/volumes/([^/?]+)(/action)?$`)
	attachmentPath = regexp.MustCompile(`/servers/([^/]+)/os-volume_attachments(?:/([^/]+))?$`)
	noSuchVolume   = jsonReply(http.StatusNotFound, `{"itemNotFound": {"code": 404, "message": "Volume could not be found."}}`)
	invalidVolume  = jsonReply(http.StatusBadRequest, `{"badRequest": {"code": 400, "message": "Invalid volume: its status does not allow that."}}`)
)

// withCinder puts the project behind faults, which only requests about volumes meet.
func (p *project) withCinder(t *testing.T, rules ...faults.Rule) (*cinder, *faults.Proxy) {
	t.Helper()
	c := &cinder{changed: func() {}}
	proxy := faults.New(faults.Options{Seed: 1, Rules: rules, Hook: func(request faults.Request, _ func(faults.Request) faults.Reply) faults.Reply {
		return c.serve(request)
	}})
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	entry := fmt.Sprintf(`"catalog": [{"type": "volumev3", "endpoints": [{"interface": "public", "region": "RegionOne", "url": "%s/v3/p"}]}, `, server.URL)
	novaRules := slices.Clone(rules)
	for i, rule := range rules {
		novaRules[i].Match = func(request faults.Request) bool {
			return attachmentPath.MatchString(request.Target) && (rule.Match == nil || rule.Match(request))
		}
	}
	p.behind(t, faults.Options{Rules: novaRules, Hook: func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		if attachmentPath.MatchString(request.Target) {
			return c.serve(request)
		}
		reply := forward(request)
		if isLogin(request) {
			reply.Body = bytes.Replace(reply.Body, []byte(`"catalog": [`), []byte(entry), 1)
		} else if _, id, isServer := strings.Cut(request.Target, "/servers/"); isServer && request.Method == http.MethodDelete {
			c.free(id)
		}
		return reply
	}})
	return c, proxy
}

func (c *cinder) free(server string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, v := range c.volumes {
		if len(v.Attachments) > 0 && v.Attachments[0]["server_id"] == server {
			v.Status, v.Attachments = "available", nil
		}
	}
}

func (c *cinder) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.volumes)
}

func encodedReply[T any](status int, key string, value T) faults.Reply {
	body, _ := json.Marshal(map[string]T{key: value})
	return jsonReply(status, string(body))
}

func (c *cinder) serve(request faults.Request) faults.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	var body struct {
		Volume           cinderVolume
		VolumeAttachment struct{ VolumeID string }
		Extend           struct {
			Size int `json:"new_size"`
		} `json:"os-extend"`
	}
	_ = json.Unmarshal(request.Body, &body) // Most requests have none.
	id, server := "", ""
	if match := attachmentPath.FindStringSubmatch(request.Target); match != nil {
		server, id = match[1], match[2]+body.VolumeAttachment.VolumeID
	} else if match := cinderPath.FindStringSubmatch(request.Target); match != nil {
		id = match[1]
	}
	switch {
	case strings.HasPrefix(request.Target, "/v3/p/types"):
		return jsonReply(http.StatusOK, `{"volume_types": [{"name": "__DEFAULT__"}, {"name": "fast-unencrypted"}, {"name": "luks"}]}`)
	case strings.HasPrefix(request.Target, "/v3/p/os-availability-zone"):
		return jsonReply(http.StatusOK, `{"availabilityZoneInfo": [{"zoneName": "nova", "zoneState": {"available": true}}]}`)
	case strings.HasPrefix(request.Target, "/v3/p/volumes/detail"):
		return encodedReply(http.StatusOK, "volumes", c.volumes)
	case creates(request, "volumes"):
		c.made++
		v := &body.Volume
		v.ID, v.Encrypted, c.volumes = fmt.Sprintf("%08d-1111-4222-8333-444444444444", c.made), v.Type == "luks", append(c.volumes, v)
		c.begin(v, "creating", func() { v.Status = "available" })
		return encodedReply(http.StatusAccepted, "volume", v)
	}
	at := slices.IndexFunc(c.volumes, func(v *cinderVolume) bool { return v.ID == id })
	if at < 0 {
		return noSuchVolume
	}
	return c.act(request, c.volumes[at], server, body.Extend.Size)
}

func (c *cinder) begin(v *cinderVolume, status string, settle func()) {
	v.Status, v.settle = status, settle
	c.changed()
}

func (c *cinder) act(request faults.Request, v *cinderVolume, server string, size int) faults.Reply {
	before, removing := v.Status, request.Method == http.MethodDelete
	switch {
	case request.Method == http.MethodGet:
		reply := encodedReply(http.StatusOK, "volume", v)
		if settle := v.settle; settle != nil {
			v.settle = nil
			settle()
		}
		return reply
	case server != "" && !removing && before == "available":
		c.begin(v, "attaching", func() { v.Status, v.Attachments = "in-use", []map[string]string{{"server_id": server}} })
		return jsonReply(http.StatusOK, `{"volumeAttachment": {"device": "/dev/vdb"}}`)
	case server != "" && removing && before == "in-use":
		c.begin(v, "detaching", func() { v.Status, v.Attachments = "available", nil })
	case server == "" && removing && before == "available":
		c.begin(v, "deleting", func() { c.volumes = slices.DeleteFunc(c.volumes, func(other *cinderVolume) bool { return other == v }) })
	case size > v.Size && (before == "available" || before == "in-use" && request.Header.Get("OpenStack-API-Version") == "volume 3.42"):
		c.begin(v, "extending", func() { v.Status, v.Size = before, size })
	default:
		return invalidVolume
	}
	return faults.Reply{Status: http.StatusAccepted}
}

func TestVolumesConformOnAFaultyCloud(t *testing.T) {
	onlyInFull(t)
	p := newProject(t)
	c, proxy := p.withCinder(t,
		faults.Rule{Fault: faults.Lost, Share: 0.4, Match: isChange},
		faults.Rule{Fault: faults.FailedAfter, Share: 0.5, Match: isChange},
		faults.Rule{Fault: faults.Throttled, Share: 0.1},
		faults.Rule{Fault: faults.Failed, Share: 0.06})
	providertest.RunVolumes(t, p.subject())
	p.wantOnly(t, nil)
	if injected := proxy.Injected(); len(injected) < 4 || c.count() > 0 {
		t.Errorf("%d volumes are left, after these faults: %v", c.count(), injected)
	}
}

func TestVolumesOfRunsKilledAfterEachChangeAreAdoptedAndReleased(t *testing.T) {
	p := newProject(t)
	if _, err := openstack.New(openstack.Options{}).QuoteVolume(t.Context(), 1); !errors.Is(err, launcher.ErrNoVolumes) {
		t.Errorf("without Cinder, got %v", err)
	}
	c, _ := p.withCinder(t, faults.Rule{Fault: faults.Throttled, Share: 0.2})
	_, err := openstack.New(openstack.Options{VolumeType: "gold"}).QuoteVolume(t.Context(), 1)
	wantError(t, err, `no volume type "gold"`)
	provider := openstack.New(openstack.Options{})
	_, err = up(t.Context(), provider, p.order(t, "small"))
	must(t, err)
	persist := func(run func(context.Context) error) (kills int) {
		for ; kills < 10; kills++ {
			ctx, cancel := context.WithCancel(t.Context())
			c.mu.Lock()
			c.changed = cancel
			c.mu.Unlock()
			if err := run(ctx); ctx.Err() == nil {
				must(t, err)
				break
			}
		}
		return kills
	}
	order := launcher.VolumeOrder{Deployment: p.deployment, Name: "v1", Token: "first", GiB: 20, Machine: "m1"}
	var made launcher.Volume
	attach := func(ctx context.Context) (err error) {
		made, err = provider.AttachVolume(ctx, order, func(string) {})
		return err
	}
	kills := persist(attach)
	order.GiB = 30
	if kills += persist(attach); kills != 3 || c.count() != 1 {
		t.Errorf("%d changes left %d volumes, want one that was created, attached and extended", kills, c.count())
	}
	if !made.Encrypted || made.GiB != 30 || made.Devices[0] != "/dev/disk/by-id/virtio-00000001-1111-4222-8" {
		t.Errorf("the volume is %+v", made)
	}
	persist(func(ctx context.Context) error { return provider.Release(ctx, p.deployment) })
	if p.wantOnly(t, nil); c.count() > 0 {
		t.Error("the volume is left")
	}
}
