package action

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent/internal/systemd"
	"github.com/lipari-deploy/lipari/internal/durable"
)

// A notice is something to remember about a unit, or about systemd itself.
type notice struct {
	kind noticeKind
	unit systemd.Unit
}

type noticeKind string

const (
	reloadDue  noticeKind = "reload-"
	restartDue noticeKind = "restart-"
	// told lasts from the telling of a unit until a task that names it succeeds, or stops it.
	told noticeKind = "told-"
)

var unitFilesChanged = notice{kind: "daemon-reload"}

// notices are empty files, each written before the change that calls for it and removed after it
// has been told. One that an earlier task left is told only once this task has come to a file or
// service of that unit: until then, the settings that it would load may be half written, or be
// the bad ones that this task is about to mend.
type notices struct {
	folder  string
	adopted []systemd.Unit
}

func (n *notices) path(notice notice) string {
	return filepath.Join(n.folder, string(notice.kind)+notice.unit.String())
}

func (n *notices) pending(notice notice) bool {
	_, err := os.Lstat(n.path(notice))
	return err == nil
}

func (n *notices) post(notices ...notice) error {
	for _, notice := range notices {
		if n.pending(notice) {
			continue
		}
		if err := durable.Write(n.path(notice), strings.NewReader("")); err != nil {
			return fmt.Errorf("cannot record a notice: %w", err)
		}
	}
	return nil
}

func (n *notices) adopt(unit systemd.Unit) {
	if !slices.Contains(n.adopted, unit) {
		n.adopted = append(n.adopted, unit)
	}
}

func (n *notices) disown(unit systemd.Unit) {
	n.adopted = slices.DeleteFunc(n.adopted, func(adopted systemd.Unit) bool { return adopted == unit })
}

func (n *notices) clear(notices ...notice) error {
	for _, notice := range notices {
		if err := durable.Remove(n.path(notice)); err != nil {
			return fmt.Errorf("cannot clear a notice: %w", err)
		}
	}
	return nil
}

// settle records that the task's units have come through their changes.
func (n *notices) settle() error {
	for _, unit := range n.adopted {
		if err := n.clear(notice{told, unit}); err != nil {
			return err
		}
	}
	return nil
}

// tellNotices tells systemd first and then each unit once, a restart standing for a reload too.
func (p *performance) tellNotices(ctx context.Context) error {
	if p.notices.pending(unitFilesChanged) {
		if err := systemd.ReadUnitFiles(ctx); err != nil {
			return err
		}
		if err := p.notices.clear(unitFilesChanged); err != nil {
			return err
		}
	}
	for _, unit := range p.notices.adopted {
		if err := p.tell(ctx, unit); err != nil {
			return err
		}
	}
	return nil
}

// tell leaves alone a unit that is not running, unless it failed after we last told it: then the
// old settings brought it down, and mended ones must bring it back.
func (p *performance) tell(ctx context.Context, unit systemd.Unit) error {
	restart := p.notices.pending(notice{restartDue, unit})
	if !restart && !p.notices.pending(notice{reloadDue, unit}) {
		return nil
	}
	status, err := unit.Status(ctx)
	if err != nil {
		return err
	}
	revive := status.Active == "failed" && p.notices.pending(notice{told, unit})
	if status.Running() || revive {
		p.watch(unit)
		if err := p.notices.post(notice{told, unit}); err != nil {
			return err
		}
		refresh := unit.Reload
		if restart || revive {
			refresh = unit.Restart
		}
		if err := refresh(ctx, p.log); err != nil {
			return err
		}
	}
	return p.notices.clear(notice{reloadDue, unit}, notice{restartDue, unit})
}
