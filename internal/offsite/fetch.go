package offsite

import (
	"context"
	"fmt"
	"io"
)

// fetch writes a part, and fails if it was not what its receipt says.
func (r *restic) fetch(ctx context.Context, part Saved, to io.Writer, say func(string)) error {
	t := newTally("read", say)
	if part.Snapshot != "" {
		// Credentials that only read can take no lock, and the checksum shows any harm from that.
		if err := r.run(ctx, io.MultiWriter(to, t), "dump", part.Snapshot, "/"+part.Name, "--no-lock", "--quiet"); err != nil {
			return fmt.Errorf("cannot read %s: %w", part.Name, err)
		}
	}
	if t.size != part.Size || t.digest() != part.SHA256 {
		return fmt.Errorf("%s is damaged: it does not match its checksum", part.Name)
	}
	return nil
}

func (r *restic) load(ctx context.Context, l *Loading, log io.Writer, say func(string)) error {
	return feed(ctx, func(ctx context.Context) (*program, error) {
		script, err := scriptProgram(ctx, r.scratch, &l.Script)
		if err == nil {
			script.Stdout = log
		}
		return script, err
	}, func(ctx context.Context, to io.Writer) error { return r.fetch(ctx, l.Part, to, say) })
}
