// Command deploy measures Lipari and Ansible as each deploys the same farm to local machines. Run it
// with "make bench-deploy".
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
)

// Paths from the root of the repository.
const (
	designFile  = "examples/wordpress-farm.yaml"
	ansibleRoot = "bench/deploy/ansible"
	checkScript = "bench/deploy/check.sh"
	programs    = "bin"
)

// deploymentName is the one that the design gives.
const deploymentName = "farm"

// A bench is one run of the benchmark.
type bench struct {
	// scratch holds both sides' machines, and cache the base image, packages and layers.
	scratch, cache string
	// repeats is how often a run with nothing to do is timed.
	repeats int
}

func main() {
	log.SetFlags(log.Ltime)
	userCache, _ := os.UserCacheDir()
	var b bench
	flag.StringVar(&b.cache, "cache", filepath.Join(userCache, "lipari-bench", "deploy"), "keep the base image and packages in `FOLDER`, whose layers are removed")
	flag.IntVar(&b.repeats, "repeats", 3, "time `N` runs with nothing to do, and take the median")
	flag.Parse()
	if b.repeats < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := b.prepare(); err != nil {
		return err
	}
	ours, err := b.measureLipari(ctx)
	if err != nil {
		return fmt.Errorf("cannot measure Lipari, whose files are in %s: %w", b.scratch, err)
	}
	theirs, err := b.measureAnsible(ctx, ours.first.plan)
	if err != nil {
		return fmt.Errorf("cannot measure Ansible, whose files are in %s: %w", b.scratch, err)
	}
	printTables(os.Stdout, ours, theirs)
	return os.RemoveAll(b.scratch)
}

// prepare makes the folders. The machines' are beside the cache, since /tmp may be in memory.
func (b *bench) prepare() (err error) {
	if b.cache, err = filepath.Abs(b.cache); err != nil {
		return err
	}
	if err := os.MkdirAll(b.cache, 0o755); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp(b.cache, "run"); err != nil {
		return err
	}
	folder, err := filepath.Abs(programs)
	return errors.Join(err, os.Setenv("LIPARI_PROGRAMS", folder), os.Setenv("LIPARI_HOME", b.scratch), os.Setenv("LIPARI_CACHE", b.cache))
}

// output runs a command, and returns what it printed.
func output(command *exec.Cmd) ([]byte, error) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s\n%s", command, err, printed[max(0, len(printed)-2000):], complaints.Bytes())
	}
	return printed, nil
}

func checkSite(ctx context.Context, url string, password []byte) error {
	command := exec.CommandContext(ctx, checkScript, strings.TrimSuffix(url, "/"))
	command.Stdin = bytes.NewReader(password)
	_, err := output(command)
	return err
}
