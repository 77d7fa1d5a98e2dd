//go:build linux

package openstack_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack"
	"github.com/lipari-deploy/lipari/test/internal/faults"
)

func TestOffersAreTheFlavorsThatCanBootTheImage(t *testing.T) {
	newProject(t)
	offers, err := openstack.New(openstack.Options{}).Offers(t.Context())
	must(t, err)
	var names []string
	for _, offer := range offers {
		names = append(names, offer.Name)
		if !offer.Estimated || !slices.Equal(offer.Zones, []string{"zone-a", "zone-b"}) {
			t.Errorf("%+v should be estimated, and in both zones", offer)
		}
	}
	if want := []string{"broken", "large", "medium", "scarce", "small"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestAServerThatFailsIsExplainedAndRemoved(t *testing.T) {
	p := newProject(t)
	provider, order := openstack.New(openstack.Options{}), p.order(t, "scarce")
	order.Zone = "zone-b"
	_, err := up(t.Context(), provider, order)
	if full, ok := errors.AsType[*launcher.NoCapacity](err); !ok || full.Offer != "scarce" || full.Zone != "zone-b" {
		t.Fatalf("got %v, want a lack of capacity", err)
	}
	order.Offer = "broken"
	_, err = up(t.Context(), provider, order)
	wantError(t, err, "the hypervisor's disk is full")
	if _, ok := errors.AsType[*launcher.NoCapacity](err); ok || len(p.remains(t, "m1")) > 0 {
		t.Errorf("after %v, the project has %q", err, p.remains(t, ""))
	}
	p.release(t)
}

func TestAMachineSurvivesWhatIsDoneToItByHand(t *testing.T) {
	onlyInFull(t)
	p := newProject(t)
	provider, order := openstack.New(openstack.Options{}), p.order(t, "small")
	order.Zone = "zone-b"
	machine, err := up(t.Context(), provider, order)
	must(t, err)
	server := p.named(t, "servers", p.deployment, "m1")
	if server.Zone != "zone-b" || server.ConfigDrive != "True" || machine.Image != debianImage {
		t.Errorf("the server is %+v, and the machine %+v", server, machine)
	}
	action := nova + "/servers/" + server.ID + "/action"
	for _, step := range []struct {
		name   string
		meddle func()
	}{
		{"pausing", func() { p.act(t, machine, "pause", "PAUSED") }},
		{"shelving", func() { p.act(t, machine, "shelve", "SHELVED_OFFLOADED") }},
		{"detaching its address", func() {
			p.mustCall(t, http.MethodPut, neutron+"/floatingips/"+p.mustList(t, "floatingips")[0].ID, `{"floatingip": {"port_id": null}}`)
		}},
		{"renaming", func() { p.mustCall(t, http.MethodPut, nova+"/servers/"+server.ID, `{"server": {"name": "pet"}}`) }},
	} {
		step.meddle()
		if again, err := provider.Boot(t.Context(), order, func(string) {}); err != nil || again != machine {
			t.Fatalf("after %s, got %+v (%v), want %+v", step.name, again, err, machine)
		}
	}
	if listed, err := provider.List(t.Context(), p.deployment); err != nil || len(listed) != 1 || listed[0].PublicAddress != machine.PublicAddress {
		t.Errorf("listed %+v (%v)", listed, err)
	}

	operator.mustCall(t, http.MethodPost, action, `{"os-resetState": {"state": "error"}}`)
	_, err = provider.Boot(t.Context(), order, func(string) {})
	wantError(t, err, "kept for its data")
	p.wantOneOfEach(t)
	p.release(t)
}

// The lab has no Cinder. A mock gives its limits, and the request for the server is checked and then
// refused before it reaches Nova.
func TestAFlavorWithNoDiskBootsFromAVolume(t *testing.T) {
	p := newProject(t)
	cinder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"volumes": [], "limits": {"absolute": {"maxTotalVolumes": -1, "maxTotalVolumeGigabytes": 100, "totalGigabytesUsed": 70}}}`)
	}))
	defer cinder.Close()
	entry := fmt.Sprintf(`"catalog": [{"type": "volumev3", "endpoints": [{"interface": "public", "region": "RegionOne", "url": "%s/v3/p"}]}, `, cinder.URL)
	requests := make(chan []byte, 1)
	p.behind(t, faults.Options{Hook: func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		if creates(request, "servers") {
			requests <- request.Body
			return jsonReply(http.StatusBadRequest, `{"badRequest": {"message": "stopped by the mock"}}`)
		}
		reply := forward(request)
		reply.Body = bytes.Replace(reply.Body, []byte(`"catalog": [`), []byte(entry), 1)
		return reply
	}})
	provider, order := openstack.New(openstack.Options{Prices: map[string]int64{"diskless": 1000, "volume-gb": 5}}), p.order(t, "diskless")
	offers, err := provider.Offers(t.Context())
	if err != nil || len(offers) != 1 || offers[0].Cents != 1200 || offers[0].Estimated || offers[0].Resources["disk"] != 40<<30 {
		t.Fatalf("the offers are %+v (%v)", offers, err)
	}
	wantError(t, provider.Admit(t.Context(), []launcher.Order{order}), "GiB of volumes: 40 more needed, 70 of 100 in use")
	_, err = up(t.Context(), provider, order)
	wantError(t, err, "stopped by the mock")

	var sent struct {
		Server struct {
			ImageRef string
			Devices  json.RawMessage `json:"block_device_mapping_v2"`
		}
	}
	must(t, json.Unmarshal(<-requests, &sent))
	want := strings.ReplaceAll(`[{"boot_index":0,"delete_on_termination":true,"destination_type":"volume","source_type":"image","uuid":"ID","volume_size":40}]`, "ID", debianImage)
	if sent.Server.ImageRef != "" || string(sent.Server.Devices) != want {
		t.Errorf("sent the image %q and the devices %s", sent.Server.ImageRef, sent.Server.Devices)
	}
	p.release(t)
}
