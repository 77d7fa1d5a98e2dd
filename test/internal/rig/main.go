//go:build linux

package rig

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lipari-deploy/lipari/internal/provider/local"
)

// The variables by which the process outside the namespace instructs the one inside.
const (
	folderVariable  = "LIPARI_RIG_FOLDER"
	imageVariable   = "LIPARI_RIG_IMAGE"
	outsideVariable = "LIPARI_RIG_OUTSIDE"
)

// deployment is the local deployment that holds all guests.
const deployment = "rig"

// A Suite is a *testing.M, or something that wraps one in its own set-up.
type Suite interface{ Run() int }

// Main runs the test binary again inside the sealed namespace, and the suite there. It returns the
// exit status. Unless LIPARI_TEST_CLOUDS is set, it runs nothing.
func Main(suite Suite) int {
	flag.Parse()
	if os.Getenv("LIPARI_TEST_CLOUDS") == "" || testing.Short() {
		fmt.Println(`skipped: these tests need root and their own servers; run "make test-clouds"`)
		return 0
	}
	var err error
	if os.Getenv(folderVariable) == "" {
		err = runSealed()
	} else if err = proveSealed(os.Getenv(outsideVariable)); err == nil {
		if err = becomeRouter(); err == nil {
			return suite.Run()
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot pass the suite in a sealed namespace:", err)
		return 1
	}
	return 0
}

func folder(names ...string) string {
	return filepath.Join(append([]string{os.Getenv(folderVariable)}, names...)...)
}

func machines() *local.Provider {
	return local.New(local.Options{Home: folder("guests"), Cache: filepath.Join(os.Getenv("LIPARI_CACHE"), "local")})
}

func runSealed() (err error) {
	if os.Geteuid() != 0 {
		return errors.New(`that takes root; run "make test-clouds"`)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	temporary, err := os.MkdirTemp("", "lipari-rig-")
	if err != nil {
		return err
	}
	cache := cmp.Or(os.Getenv("LIPARI_CACHE"), "/var/cache/lipari-test/cache")
	if err := errors.Join(os.Setenv(folderVariable, temporary), os.Setenv("LIPARI_CACHE", cache)); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, machines().Release(context.Background(), deployment), os.RemoveAll(temporary))
	}()
	if err := errors.Join(buildPrograms(ctx), makeHome()); err != nil {
		return err
	}
	namespace, image, err := prepareGuests(ctx)
	if err != nil {
		return err
	}
	defer namespace.Close()
	return runInside(ctx, namespace, image)
}

func buildPrograms(ctx context.Context) error {
	if os.Getenv("LIPARI_PROGRAMS") != "" {
		return nil
	}
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", folder("bin")+"/", "github.com/lipari-deploy/lipari/cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the programs: %w\n%s", err, output)
	}
	return os.Setenv("LIPARI_PROGRAMS", folder("bin"))
}

func runInside(ctx context.Context, namespace *os.File, image string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	outside, err := os.Readlink(ownNamespace)
	if err != nil {
		return err
	}
	inside := exec.CommandContext(ctx, "nsenter", append([]string{"--net=/proc/self/fd/3", "--", self}, os.Args[1:]...)...)
	inside.Stdout, inside.Stderr, inside.ExtraFiles = os.Stdout, os.Stderr, []*os.File{namespace}
	inside.Env = append(slices.DeleteFunc(os.Environ(), isCredential),
		imageVariable+"="+image, outsideVariable+"="+outside,
		"HOME="+folder("home"), "PATH="+folder("home", "bin")+":"+os.Getenv("PATH")+":/usr/sbin:/sbin",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=testing", "AWS_SECRET_ACCESS_KEY=testing")
	// The suite's servers share its process group, and so end with it even if it crashes.
	inside.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := inside.Start(); err != nil {
		return err
	}
	defer func() { _ = syscall.Kill(-inside.Process.Pid, syscall.SIGKILL) }()
	return inside.Wait()
}

// isCredential tells whether a variable could lead to a real account of the user's.
func isCredential(variable string) bool {
	return slices.ContainsFunc([]string{"AWS_", "OS_", "SSH_", "XDG_", "LIPARI_HOME="}, func(prefix string) bool {
		return strings.HasPrefix(variable, prefix)
	})
}
