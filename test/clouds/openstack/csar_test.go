//go:build linux

package openstack_test

import (
	"os"
	"testing"

	"github.com/lipari-deploy/lipari/test/internal/emulated"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

func TestTheCSARDeploysOnAWSAndOpenStack(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") != "1" {
		t.Skip("it takes minutes; set LIPARI_TEST_FULL=1")
	}
	p, account := newProject(t), emulated.OnKumo(t)
	fleet := rig.Follow(t, p.guests)
	l := rig.NewLipari(t, "photos")
	l.File = emulated.PhotosCSAR(t, "{type: lipari.targets.OpenStack, properties: {admin_from: ["+rig.AdminAddress+"/32]}}")
	account.CheckPhotos(t, l, func() *rig.Guest { return fleet.Guest(t, emulated.Got(p.list(t.Context(), "servers"))(t)[0].ID) })
	p.wantOnly(t, nil)
}
