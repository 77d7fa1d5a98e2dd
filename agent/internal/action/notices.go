package action

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/agent/internal/durable"
	"github.com/lipari-deploy/lipari/agent/internal/systemd"
)

// A notice says that a unit must reload or restart. With no unit, it is for systemd itself.
type notice struct {
	unit    systemd.Unit
	restart bool
}

var unitFilesChanged = notice{}

// notices are empty files, each written before the change that calls for it and removed after it
// has been told. One that an earlier task left is told only once this task has come to a file or
// service of that unit: until then, the settings that it would load may be half written, or be
// the bad ones that this task is about to mend.
type notices struct {
	folder  string
	adopted []systemd.Unit
}

func (n *notices) path(notice notice) string {
	switch {
	case notice == unitFilesChanged:
		return filepath.Join(n.folder, "daemon-reload")
	case notice.restart:
		return filepath.Join(n.folder, "restart-"+notice.unit.String())
	}
	return filepath.Join(n.folder, "reload-"+notice.unit.String())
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

func (n *notices) clear(unit systemd.Unit) error {
	if err := durable.Remove(n.path(notice{unit: unit})); err != nil {
		return err
	}
	return durable.Remove(n.path(notice{unit: unit, restart: true}))
}

// tellNotices tells systemd first and then each unit once, a restart standing for a reload too.
func (p *performance) tellNotices(ctx context.Context) error {
	if p.notices.pending(unitFilesChanged) {
		if err := systemd.ReadUnitFiles(ctx); err != nil {
			return err
		}
		if err := durable.Remove(p.notices.path(unitFilesChanged)); err != nil {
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

func (p *performance) tell(ctx context.Context, unit systemd.Unit) error {
	restart := p.notices.pending(notice{unit: unit, restart: true})
	if !restart && !p.notices.pending(notice{unit: unit}) {
		return nil
	}
	running, err := unit.Refresh(ctx, p.log, restart)
	if err != nil {
		return err
	}
	if running {
		p.watch(unit)
	}
	return p.notices.clear(unit)
}
