package assistant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/notify"
	"github.com/lipari-deploy/lipari/internal/report"
)

// letterLife is how long an alert is tried again on a channel that fails, unless it is still open.
const letterLife = 24 * time.Hour

// A letter is an alert that is owed to one channel.
type letter struct {
	Channel string       `json:"channel"`
	Alert   report.Alert `json:"alert"`
}

// deliver sends what the deployment's outbox holds. A channel that fails keeps its letters, in order.
func (p *patient) deliver(ctx context.Context, channels map[string]notify.Channel) error {
	log, err := p.watchLog(ctx)
	failed := map[string]bool{}
	for _, l := range log.Charts[p.name].Outbox {
		fresh := p.now().Sub(l.Alert.Time) < letterLife
		if channel := channels[l.Channel]; channel != nil && (fresh || log.isOpen(l.Alert)) {
			if failed[l.Channel] {
				continue
			}
			if cause := channel.Send(ctx, l.Alert); cause != nil {
				// An old one that the channel will never take must not hold up the rest.
				failed[l.Channel], err = fresh, errors.Join(err, fmt.Errorf("an alert of %s waits: %w", p.name, cause))
				continue
			}
		}
		err = errors.Join(err, p.amendLog(ctx, func(log *watchLog) {
			c := log.Charts[p.name]
			c.Outbox = slices.DeleteFunc(slices.Clone(c.Outbox), func(other letter) bool {
				return other.Channel == l.Channel && other.Alert.Seq == l.Alert.Seq
			})
			log.Charts[p.name] = c
		}))
	}
	return err
}

// TryAlerts sends a test on each channel that a deployment's design names.
func (a *Assistant) TryAlerts(ctx context.Context, name string) ([]report.Delivery, error) {
	d, _, err := a.find(ctx, name)
	if err != nil {
		return nil, err
	}
	channels, err := d.revision.Values.Channels()
	if err != nil {
		return nil, err
	}
	if len(channels) == 0 {
		return nil, refuse(`give its design "alerts", and run "lipari up"`, "%s sends its alerts by neither mail nor webhook", d.stored.Name)
	}
	alert := report.Alert{
		Time: time.Now(), Deployment: d.stored.Name, Kind: report.Trial, Text: d.stored.Name + " is testing its alerts",
		Outlook: "Real ones are sent while \"lipari serve\" runs.",
	}
	var deliveries []report.Delivery
	for _, channel := range slices.Sorted(maps.Keys(channels)) {
		delivery := report.Delivery{Channel: channel}
		if err := channels[channel].Send(ctx, alert); err != nil {
			delivery.Error = err.Error()
		}
		deliveries = append(deliveries, delivery)
	}
	return deliveries, nil
}
