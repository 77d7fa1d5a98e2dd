//go:build linux

package serverless

import (
	"testing"

	"github.com/lipari-deploy/lipari/test/internal/emulated"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

// The suite for OpenStack runs the same archive with its own target.
func TestAnObjectReachesTheApplicationOfTheCSAR(t *testing.T) {
	account, guest := emulated.OnKumo(t), rig.BootHost(t, "csar-reader", "203.0.113.11", false)
	l := rig.NewLipari(t, "photos")
	l.File = emulated.PhotosCSAR(t, "{type: lipari.targets.Hosts, properties: {hosts: [{host: csar-reader}]}}")
	account.CheckPhotos(t, l, func() *rig.Guest { return guest })
}
