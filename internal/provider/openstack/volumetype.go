package openstack

import (
	"context"
	"fmt"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/blockstorage/v3/volumetypes"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

// Only an operator may read whether a type encrypts, so its name has to tell.
var (
	soundsEncrypted = lazy.Regexp(`(?i)luks|crypt`)
	soundsPlain     = lazy.Regexp(`(?i)(un|non?|not)[-_ ]?(en)?(crypt|luks)`)
)

func encrypts(volumeType string) bool {
	return soundsEncrypted().MatchString(volumeType) && !soundsPlain().MatchString(volumeType)
}

// findVolumeType returns the one that is set, or else the first that encrypts, or "" for the cloud's default.
func (p *Provider) findVolumeType(ctx context.Context, session *api.Session) (string, error) {
	return p.volumeType.Get(func() (string, error) {
		all, err := api.All(ctx, volumetypes.List(session.Volumes(), nil), volumetypes.ExtractVolumeTypes, nil)
		if err != nil {
			return "", err
		}
		var names []string
		for _, t := range all {
			names = append(names, t.Name)
		}
		slices.Sort(names)
		if wanted := p.options.VolumeType; wanted != "" && !slices.Contains(names, wanted) {
			return "", &launcher.Unclear{Setting: "volume_type", Question: fmt.Sprintf("The cloud has no volume type %q. Which is meant?", wanted), Choices: names}
		}
		if at := slices.IndexFunc(names, encrypts); at >= 0 && p.options.VolumeType == "" {
			return names[at], nil
		}
		return p.options.VolumeType, nil
	})
}

// QuoteVolume implements launcher.Volumes.
func (p *Provider) QuoteVolume(ctx context.Context, gib int64) (quote launcher.VolumeQuote, err error) {
	session, err := p.logIn(ctx)
	if err != nil {
		return quote, err
	}
	if session.Volumes() == nil {
		return quote, launcher.ErrNoVolumes
	}
	volumeType, err := p.findVolumeType(ctx, session)
	rate, listed := p.options.Prices[volumePrice]
	if !listed {
		rate = centsPerDiskGB
	}
	return launcher.VolumeQuote{Cents: gib * rate, Estimated: !listed, Encrypted: encrypts(volumeType)}, worded("choose a type of volume", err)
}
