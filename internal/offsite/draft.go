package offsite

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/lipari-deploy/lipari/internal/units"
)

// A draft is a backup that this machine is adding to.
type draft struct {
	*restic
	source   Source
	reason   Reason
	layout   string
	contents Contents
	say      func(string)
}

// How long a part may yield nothing before it is given up. An optional one is likely to hang on a lost machine.
const (
	stallTime         = time.Hour
	optionalStallTime = time.Minute
)

// takeUp goes on with a backup, which is new if it has no receipt.
func (d *draft) takeUp(ctx context.Context, b *Backup) (err error) {
	d.contents = Contents{Version: contentsVersion, ID: b.ID, Deployment: b.Deployment, Created: b.Began, Parts: []Saved{}}
	if b.Receipt != "" {
		d.contents, err = d.restic.contents(ctx, b.Receipt)
	}
	return err
}

func (d *draft) tags(more ...string) []string {
	return append([]string{ownTag, "backup=" + d.contents.ID, "origin=" + d.source.Origin}, more...)
}

func (d *draft) add(ctx context.Context, part Part) error {
	saved, err := d.save(ctx, part)
	switch {
	case err == nil:
		d.contents.Parts = append(d.contents.Parts, saved)
		d.say(fmt.Sprintf("saved %s, of %s", part.Name, units.FormatSize(saved.Size)))
	case part.Optional && ctx.Err() == nil:
		d.contents.Omitted = append(d.contents.Omitted, part.Name)
		d.say(fmt.Sprintf("left out %s: %v", part.Name, err))
	default:
		return fmt.Errorf("cannot save %s: %w", part.Name, err)
	}
	return nil
}

var errEmpty = errors.New("there is no data")

func (d *draft) save(ctx context.Context, part Part) (Saved, error) {
	patience := stallTime
	if part.Optional {
		patience = optionalStallTime
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	stalled := time.AfterFunc(patience, func() { giveUp(fmt.Errorf("no data moved for %s", spell(patience))) })
	defer stalled.Stop()
	t := newTally("saved", d.say)
	t.moved = func() { stalled.Reset(patience) }
	snapshot, err := d.store(ctx, d.source.Deployment, part.Name, d.tags(), func(ctx context.Context, to io.Writer) error {
		script, err := scriptProgram(ctx, d.scratch, part.Script)
		if err != nil {
			return err
		}
		script.Stdout = io.MultiWriter(to, t)
		if err := script.explain(ctx, script.Run()); err != nil {
			return err
		}
		if t.size == 0 {
			return errEmpty // which restic takes for a failure
		}
		stalled.Reset(stallTime)
		return nil
	})
	if errors.Is(err, errEmpty) {
		err = nil
	}
	return Saved{Label: part.Label, Snapshot: snapshot, Size: t.size, SHA256: t.digest()}, err
}

// sign writes the receipt for the parts so far. The last one finishes the backup.
func (d *draft) sign(ctx context.Context, last bool) error {
	var size int64
	for _, part := range d.contents.Parts {
		size += part.Size
	}
	tags := d.tags("reason="+string(d.reason), "layout="+d.layout, "size="+strconv.FormatInt(size, 10),
		"done="+strconv.Itoa(len(d.contents.Parts)+len(d.contents.Omitted)))
	switch {
	case !last:
	case len(d.contents.Parts) == 0:
		d.say("nothing could be saved")
		return nil
	case len(d.contents.Omitted) == 0:
		tags = append(tags, "complete")
	default:
		tags = append(tags, "partial")
	}
	ctx, cancel := within(ctx, answerTime)
	defer cancel()
	_, err := d.store(ctx, d.source.Deployment, contentsFile, tags, func(_ context.Context, to io.Writer) error {
		encoder := json.NewEncoder(to)
		encoder.SetIndent("", "  ")
		return encoder.Encode(d.contents)
	})
	if err == nil && last {
		d.say("finished " + d.contents.ID)
	}
	return err
}
