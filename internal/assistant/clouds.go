package assistant

import (
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/firewall"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/aws"
	"github.com/lipari-deploy/lipari/internal/provider/openstack"
	"github.com/lipari-deploy/lipari/internal/target"
	"github.com/lipari-deploy/lipari/internal/units"
)

func (a *Assistant) cloudTarget(settings design.Target, prices map[string]int64) *target.Target {
	t := &target.Target{Kind: settings.Kind, Cloud: true, AdminFrom: adminFrom(settings)}
	set := settings.Settings
	if settings.Kind == awsKind {
		t.Summary = "Virtual machines on Amazon EC2."
		disk, _ := units.ParseSize(set["disk"]) // 0, the provider's own choice, if it is not set
		provider := aws.New(aws.Options{
			Region: set["region"], Profile: set["profile"], Subnets: settings.List("subnets"), Burstable: set["burstable"] == "true",
			DiskGiB: int(disk >> 30), Prices: prices, Cache: filepath.Join(a.options.Home, awsKind),
		})
		t.Provider, t.Resources = provider, provider
		t.Volumes = provider
	} else {
		t.Summary = "Virtual machines on an OpenStack cloud."
		provider := openstack.New(openstack.Options{
			Cloud: set["cloud"], Region: set["region"], Network: set["network"], ExternalNetwork: set["external_network"],
			Access: set["access"], JumpHost: set["jump_host"], Image: set["image"], Prices: prices,
			VolumeType: set["volume_type"], Image13: set["image_13"],
		})
		t.Provider, t.Volumes = provider, provider
	}
	t.Addresses, _ = t.Provider.(launcher.Addresser)
	t.Agents = a.agents(settings, t.Provider)
	return t
}

// adminFrom lists the address ranges from which a cloud's machines take SSH.
func adminFrom(settings design.Target) []string {
	if ranges := settings.List("admin_from"); len(ranges) > 0 || settings.Transport != "" {
		return ranges
	}
	return []string{firewall.Everywhere}
}
