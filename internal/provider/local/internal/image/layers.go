//go:build linux

package image

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/layer"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/sandbox"
)

const (
	// layerFormat must rise with every change to how layers are built or generalised.
	layerFormat = 1
	// layerLifetime bounds how long a new machine can miss a security update.
	layerLifetime = 24 * time.Hour
	// failureLifetime spares machines that are alike the same failure, each in turn.
	failureLifetime = time.Hour
	// longestBuild leaves a boot the time to go on without the layer.
	longestBuild = 20 * time.Minute
)

const upgradeScript = `DEBIAN_FRONTEND=noninteractive apt-get --yes --quiet --with-new-pkgs --no-install-recommends \
	-o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold upgrade`

// A Stack asks for the layers of one machine.
type Stack struct {
	// Recipes are the lowest first, and Agent is the program that carries them out.
	Recipes []launcher.Layer
	Agent   string
	Release debian.Release
	Mirror  mirror.Mirror
	User    layer.User
	Waiting func(string)
}

// Stack returns the ids of a machine's layers, the lowest first, and holds them for it. It builds
// those that the store lacks, and stops short at one that cannot be built: the machine's own steps
// then do that work, and report what is wrong with it.
func (s *Store) Stack(ctx context.Context, want Stack) ([]string, error) {
	var stack []layer.Layer
	var ids []string
	for _, recipe := range want.Recipes {
		l, err := s.ensureLayer(ctx, want, recipe, stack)
		if err != nil {
			return nil, err
		}
		if l.Failure != "" {
			want.Waiting(fmt.Sprintf("going on without the layer of %s: %s", strings.Join(recipe.Components, ", "), l.Failure))
			break
		}
		stack, ids = append(stack, l), append(ids, l.ID)
	}
	return ids, nil
}

// Lower returns the folders under the overlay of a machine, the topmost first.
func (s *Store) Lower(base string, layers []string) []string {
	folders := []string{s.Path(base)}
	for _, id := range layers {
		folders = append([]string{s.Layers.Files(id)}, folders...)
	}
	return folders
}

func (s *Store) ensureLayer(ctx context.Context, want Stack, recipe launcher.Layer, below []layer.Layer) (layer.Layer, error) {
	base, err := os.Stat(s.Path(BaseName(want.Release)))
	if err != nil {
		return layer.Layer{}, err
	}
	work, err := json.Marshal(launcher.Layer{Actions: recipe.Actions, Unique: recipe.Unique})
	if err != nil {
		return layer.Layer{}, err
	}
	l := layer.Layer{Components: recipe.Components, Expires: time.Now().Add(layerLifetime)}
	if n := len(below); n > 0 {
		l.Parent, l.Expires = below[n-1].ID, below[n-1].Expires
	}
	key := digest(fmt.Appendln(work, layerFormat, BaseName(want.Release), base.ModTime().UnixNano(), want.Mirror.Main, want.Mirror.Security, l.Parent))
	if taken, found, err := s.Layers.Take(ctx, key, want.User); found || err != nil {
		return taken, err
	}
	want.Waiting("building the layer of " + strings.Join(recipe.Components, ", ") + ", once for all machines that have it")
	lock, err := s.lock(ctx, "layer-"+digest(append(work, want.Release.Suite...)))
	if err != nil {
		return l, err
	}
	defer lock.Close()
	if taken, found, err := s.Layers.Take(ctx, key, want.User); found || err != nil {
		return taken, err
	}
	// The base image never changes, so its own updates go into the lowest layer.
	if len(below) == 0 && time.Since(base.ModTime()) > layerLifetime {
		recipe.Actions = append([]agent.Action{{Run: &agent.Script{Name: "the system's updates", Text: upgradeScript}}}, recipe.Actions...)
	}
	l.ID = layer.NewID(key)
	return s.buildLayer(ctx, want, recipe, l, below)
}

func (s *Store) buildLayer(ctx context.Context, want Stack, recipe launcher.Layer, l layer.Layer, below []layer.Layer) (layer.Layer, error) {
	work, err := os.MkdirTemp(s.Scratch, "layer")
	if err != nil {
		return l, err
	}
	defer os.RemoveAll(work)
	upper := filepath.Join(work, sandbox.Upper)
	if err := os.Mkdir(upper, 0o755); err != nil {
		return l, err
	}
	// The lowest layer brings the package lists, so that no machine needs a copy.
	if len(below) == 0 {
		if err := s.CopyLists(ctx, want.Release, want.Mirror, upper, func(string) {}); err != nil {
			return l, err
		}
	}
	began := time.Now()
	failure := s.fillLayer(ctx, work, want, recipe, below)
	if ctx.Err() != nil || errors.Is(failure, syscall.ENOSPC) {
		return l, errors.Join(ctx.Err(), failure)
	}
	l.Built = time.Now()
	if failure != nil {
		log.Printf("cannot build the layer %s of %s: %v", l.ID, strings.Join(l.Components, ", "), failure)
		l.Failure, l.Expires = lastLine(failure), l.Built.Add(failureLifetime)
		return l, s.Layers.Add(l, upper, want.User)
	}
	l.Bytes = layer.Size(upper)
	if err := syncFilesystem(work); err != nil {
		return l, err
	}
	log.Printf("built the layer %s of %s in %.1f s, and saved it in %.1f s", l.ID, strings.Join(l.Components, ", "), l.Built.Sub(began).Seconds(), time.Since(l.Built).Seconds())
	if err := s.Layers.Add(l, upper, want.User); err != nil {
		return l, fmt.Errorf("cannot keep a layer: %w", err)
	}
	// Each new layer makes room for itself.
	if err := s.Layers.Prune(ctx, false); err != nil {
		log.Printf("cannot prune the layers: %v", err)
	}
	return l, nil
}

// lastLine says why a build failed. It is never empty, which would mark the layer as a good one.
func lastLine(failure error) string {
	text := strings.TrimSpace(failure.Error())
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// fillLayer has the agent carry out a recipe in a system that is not booted, and so has no identity.
func (s *Store) fillLayer(ctx context.Context, work string, want Stack, recipe launcher.Layer, below []layer.Layer) error {
	const inside = "/run/lipari-agent"
	task, err := json.Marshal(agent.Task{Actions: recipe.Actions, Timeout: min(recipe.Timeout, longestBuild)})
	if err != nil {
		return err
	}
	executable, err := os.ReadFile(want.Agent)
	if err != nil {
		return err
	}
	tools := filepath.Join(work, "agent")
	err = errors.Join(os.Mkdir(tools, 0o700), os.WriteFile(tools+"/task.json", task, 0o600), os.WriteFile(tools+"/program", executable, 0o700))
	if err != nil {
		return err
	}
	var ids, written []string
	for _, l := range below {
		ids = append(ids, l.ID)
	}
	err = s.run(ctx, sandbox.Spec{Work: work, Layers: s.Lower(BaseName(want.Release), ids), Volatile: true, Command: []string{
		"systemd-nspawn", "--quiet", "--as-pid2", "--register=no", "--keep-unit", "--settings=no",
		"--directory=" + sandbox.RootPath, "--machine=localhost", "--resolv-conf=off", "--timezone=off", "--link-journal=no",
		"--console=pipe", "--bind=" + sandbox.WorkPath + "/agent:" + inside, inside + "/program", "apply", "--state", inside,
	}})
	if err != nil {
		return err
	}
	for _, action := range recipe.Actions {
		if action.File != nil {
			written = append(written, action.File.Path)
		}
	}
	return layer.Generalise(filepath.Join(work, sandbox.Upper), recipe.Unique, written)
}
