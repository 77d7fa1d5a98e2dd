// Package gitcatalog fetches a catalog from a git repository, at one commit, into a cache.
package gitcatalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

const fetchTimeout = 5 * time.Minute

var (
	urlPattern    = lazy.Regexp(`^((https?|ssh|git|file)://|[\w.-]+@[\w.-]+:)`)
	commitPattern = lazy.Regexp(`^[0-9a-f]{40}$`)
)

// A Source is a repository, a commit of it, and a folder within that.
type Source struct{ url, commit, folder string }

// Parse reads URL#COMMIT or URL#COMMIT:FOLDER. For a text that is no URL it returns nil.
func Parse(text string) (*Source, error) {
	if !urlPattern().MatchString(text) {
		return nil, nil
	}
	address, pin, _ := strings.Cut(text, "#")
	commit, folder, _ := strings.Cut(pin, ":")
	s := &Source{address, strings.ToLower(commit), folder}
	if !commitPattern().MatchString(s.commit) {
		return nil, fmt.Errorf("the catalog %s must be pinned, since its scripts run as root; add #COMMIT, with all 40 digits", s)
	}
	if folder != "" && !filepath.IsLocal(folder) {
		return nil, fmt.Errorf("the folder %q leads out of the repository %s", folder, s)
	}
	return s, nil
}

// String is the URL without any credentials.
func (s *Source) String() string {
	if u, err := url.Parse(s.url); err == nil && u.User != nil && u.Scheme != "ssh" {
		u.User = nil
		return u.String()
	}
	return s.url
}

// Fetch returns the source's folder in the cache. Once it is there, the repository is not asked again.
func (s *Source) Fetch(ctx context.Context, cache string) (string, error) {
	// A repository that is one component is named as that component's folder would be.
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(strings.TrimRight(s.url, "/"), ":", "/")), ".git")
	if !filepath.IsLocal(name) || name == "." {
		name = "catalog"
	}
	tree := filepath.Join(cache, s.commit, name)
	if _, err := os.Stat(tree); err != nil {
		if err := s.checkOut(ctx, tree); err != nil {
			return "", fmt.Errorf("cannot fetch the catalog %s: %w", s, err)
		}
	}
	return filepath.Join(tree, s.folder), nil
}

func (s *Source) checkOut(ctx context.Context, tree string) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	if err := os.MkdirAll(filepath.Dir(tree), 0o700); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(tree), ".fetching-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := s.git(ctx, work, "init", "--quiet"); err != nil {
		return err
	}
	// Not every server gives a single commit.
	if s.git(ctx, work, "fetch", "--quiet", "--depth=1", "--", s.url, s.commit) != nil {
		if err := s.git(ctx, work, "fetch", "--quiet", "--tags", "--", s.url, "+refs/heads/*:refs/remotes/origin/*"); err != nil {
			return err
		}
	}
	if s.git(ctx, work, "cat-file", "-e", s.commit+"^{commit}") != nil {
		return errors.New("it has no commit " + s.commit)
	}
	// A link becomes a plain file, so that none leads out of the tree.
	if err := s.git(ctx, work, "-c", "core.symlinks=false", "-c", "core.autocrlf=false", "checkout", "--quiet", "--detach", s.commit+"^{commit}"); err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(work, ".git")); err != nil {
		return err
	}
	if err := os.Rename(work, tree); err != nil && !errors.Is(err, os.ErrExist) { // another process may have been quicker
		return err
	}
	return nil
}

func (s *Source) git(ctx context.Context, folder string, args ...string) error {
	// The folder is named outright, since a git hook that calls Lipari has another in its environment.
	command := exec.CommandContext(ctx, "git", append([]string{"--git-dir=.git", "--work-tree=."}, args...)...)
	command.Dir, command.WaitDelay = folder, time.Second
	command.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_INDEX_FILE=.git/index")
	output, err := command.CombinedOutput()
	if said, _, _ := bytes.Cut(bytes.TrimSpace(output), []byte("\n")); err != nil && len(said) > 0 {
		return errors.New(strings.ReplaceAll(string(said), s.url, s.String()))
	}
	return err
}
