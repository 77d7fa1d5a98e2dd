package action

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/tail"
	"github.com/lipari-deploy/lipari/internal/agent/internal/transcript"
)

const surveyPatience = 8 * time.Second

// Survey tries the checks and takes the readings side by side, hashes the files and reads the logs.
func Survey(ctx context.Context, survey agent.Survey, scratch string) (agent.Findings, error) {
	// Probes only clean their text with the transcript, which is safe side by side.
	log := transcript.New(survey.Secrets, func(agent.Line) {})
	findings := agent.Findings{Faults: make([]string, len(survey.Checks))}
	var probes sync.WaitGroup
	for i, check := range survey.Checks {
		probes.Go(func() {
			if found := newScripts(scratch, log).probe(ctx, check, surveyPatience); found != nil {
				findings.Faults[i] = log.Clean(fmt.Sprintf("%s: %v", awaited(check), found.cause))
			}
		})
	}
	findings.Measures = make([]agent.Measure, len(survey.Readings))
	for i, reading := range survey.Readings {
		probes.Go(func() {
			findings.Measures[i] = newScripts(scratch, log).measure(ctx, reading)
		})
	}
	hashes, err := hashFiles(ctx, survey.Files)
	probes.Wait()
	if err == nil && survey.Logs != nil {
		findings.Logs, err = tail.Read(ctx, *survey.Logs, log.Clean)
	}
	if err != nil {
		return agent.Findings{}, errors.New(log.Clean(err.Error()))
	}
	findings.Hashes = hashes
	return findings, nil
}

// hashFiles gives up on a file that does not answer, as on the mount of a server that has gone.
func hashFiles(ctx context.Context, paths []string) ([]string, error) {
	hashes := make([]string, len(paths))
	for i, path := range paths {
		var hash string
		done := make(chan error, 1)
		go func() {
			var err error
			hash, err = hashFile(path)
			done <- err
		}()
		select {
		case err := <-done:
			if err != nil {
				return nil, fmt.Errorf("cannot hash %s: %w", path, err)
			}
			hashes[i] = hash
		case <-time.After(surveyPatience):
			return nil, fmt.Errorf("cannot hash %s: no answer in %s", path, surveyPatience)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return hashes, nil
}

// hashFile counts anything but a regular file as missing.
func hashFile(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	if err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
