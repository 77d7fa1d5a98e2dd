// Package systemd puts units in a state, through systemctl.
package systemd

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent/internal/process"
	"github.com/lipari-deploy/lipari/internal/agent/internal/transcript"
)

// The pattern leaves out wildcards and paths, both of which systemctl would take.
var unitName = regexp.MustCompile(`^[A-Za-z0-9:_\\][A-Za-z0-9:_.@\\-]{0,229}$`)

var unitTypes = []string{"service", "socket", "target", "mount", "automount", "swap", "timer", "path", "slice", "scope", "device"}

// A Unit is a checked name, with its type.
type Unit struct {
	name string
}

// Named returns a unit. A name with no type is that of a service.
func Named(name string) (Unit, error) {
	if !unitName.MatchString(name) {
		return Unit{}, fmt.Errorf("%q is not the name of a systemd unit", name)
	}
	if dot := strings.LastIndexByte(name, '.'); dot < 0 || !slices.Contains(unitTypes, name[dot+1:]) {
		name += ".service"
	}
	return Unit{name: name}, nil
}

func (u Unit) String() string { return u.name }

// A Status holds the properties LoadState, ActiveState, UnitFileState and Result.
type Status struct {
	Load, Active, File, Result string
}

// Running reports whether the unit is up or on its way up.
func (s Status) Running() bool {
	return s.Active != "inactive" && s.Active != "failed" && s.Active != "deactivating"
}

// Status works for a missing unit too, whose Load is "not-found".
func (u Unit) Status(ctx context.Context) (Status, error) {
	output, err := process.Output(ctx, "systemctl", "show", "--property=LoadState,ActiveState,UnitFileState,Result", u.name)
	if err != nil {
		return Status{}, err
	}
	values := map[string]string{}
	for line := range strings.Lines(output) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		values[name] = value
	}
	if values["ActiveState"] == "" {
		return Status{}, fmt.Errorf("systemctl gave no state for %s: %s", u, strings.TrimSpace(output))
	}
	return Status{Load: values["LoadState"], Active: values["ActiveState"], File: values["UnitFileState"], Result: values["Result"]}, nil
}

// Start enables and starts the unit.
func (u Unit) Start(ctx context.Context, log *transcript.Transcript) error {
	status, err := u.Status(ctx)
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", u, err)
	}
	if status.Load == "not-found" {
		return fmt.Errorf("cannot start %s: the machine has no such unit; install its package or write its file first", u)
	}
	if slices.Contains([]string{"disabled", "enabled-runtime", "linked"}, status.File) {
		if err := u.control(ctx, log, "enable", "enabling"); err != nil {
			return err
		}
	}
	if status.Active == "active" {
		return nil
	}
	u.resetFailed(ctx)
	return u.control(ctx, log, "start", "starting")
}

// Stop stops and disables the unit, if it exists.
func (u Unit) Stop(ctx context.Context, log *transcript.Transcript) error {
	status, err := u.Status(ctx)
	if err != nil {
		return fmt.Errorf("cannot stop %s: %w", u, err)
	}
	if status.Active != "inactive" && status.Active != "failed" {
		if err := u.control(ctx, log, "stop", "stopping"); err != nil {
			return err
		}
	}
	if status.Active != "inactive" {
		u.resetFailed(ctx)
	}
	if status.File == "enabled" {
		return u.control(ctx, log, "disable", "disabling")
	}
	return nil
}

// Restart restarts the unit, or starts it.
func (u Unit) Restart(ctx context.Context, log *transcript.Transcript) error {
	u.resetFailed(ctx)
	return u.control(ctx, log, "restart", "restarting")
}

// Reload reloads the unit, or restarts one that cannot reload.
func (u Unit) Reload(ctx context.Context, log *transcript.Transcript) error {
	return u.control(ctx, log, "reload-or-restart", "reloading")
}

// resetFailed also clears the count of recent starts, which would otherwise make systemd refuse
// one. It fails for a unit that is not loaded, which has nothing to reset.
func (u Unit) resetFailed(ctx context.Context) {
	_, _ = process.Output(ctx, "systemctl", "reset-failed", u.name)
}

func (u Unit) control(ctx context.Context, log *transcript.Transcript, verb, doing string) error {
	log.Wait("%s %s", doing, u)
	output := log.Split(log.Relay)
	err := process.Run(ctx, process.Command{Args: []string{"systemctl", "--no-ask-password", verb, u.name}, Output: output})
	output.Flush()
	if err != nil {
		u.ShowJournal(ctx, log)
		return fmt.Errorf("cannot %s %s: systemctl %w", strings.TrimSuffix(verb, "-or-restart"), u, err)
	}
	return nil
}

// ShowJournal adds the unit's last journal lines to the output, even after ctx has ended.
func (u Unit) ShowJournal(ctx context.Context, log *transcript.Transcript) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	// Without this, the lines that explain a failure may not have been written yet.
	_, _ = process.Output(ctx, "journalctl", "--sync")
	log.Say("the last lines in the journal of %s:", u)
	output := log.Split(func(line string) { log.Relay("  " + line) })
	args := []string{"journalctl", "--no-pager", "--quiet", "--output=cat", "--lines=20", "--unit=" + u.name}
	err := process.Run(ctx, process.Command{Args: args, Output: output})
	output.Flush()
	if err != nil {
		log.Say("  journalctl %v", err)
	}
}

// ReadUnitFiles makes systemd take in changed unit files.
func ReadUnitFiles(ctx context.Context) error {
	if _, err := process.Output(ctx, "systemctl", "daemon-reload"); err != nil {
		return fmt.Errorf("cannot make systemd read its unit files: %w", err)
	}
	return nil
}
