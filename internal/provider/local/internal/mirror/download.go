package mirror

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// Helper is apt's own downloader. It applies the host's proxies, certificates and credentials,
// none of which then need to reach a machine.
const Helper = "/usr/lib/apt/apt-helper"

var (
	failurePattern     = lazy.Regexp(`(?m)^E: Failed to fetch \S+\s+(.*)$`)
	absencePattern     = lazy.Regexp(`^(404|410)\s`)
	credentialsPattern = lazy.Regexp(`://[^/\s]*@`)
)

// Download saves a URL as a file, which must be in an empty folder of its own. The error wraps
// fs.ErrNotExist only if the mirror answered that it has no such file.
func Download(ctx context.Context, url, path string, proxies []string) error {
	// Apt downloads as an unprivileged user if that user can write the folder. Going through the
	// working directory spares it the closed folders above.
	if sandbox, err := user.Lookup("_apt"); err == nil && os.Geteuid() == 0 {
		uid, _ := strconv.Atoi(sandbox.Uid)
		if err := os.Chown(filepath.Dir(path), uid, -1); err != nil {
			return err
		}
	}
	command := exec.CommandContext(ctx, Helper, "-o", "Acquire::Retries=1", "-o", "Acquire::http::Timeout=30",
		"download-file", url, "/proc/self/cwd/"+filepath.Base(path))
	command.Dir = filepath.Dir(path)
	command.Env = append([]string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}, proxies...)
	output, err := command.CombinedOutput()
	if err == nil {
		return nil
	}
	cause := strings.TrimSpace(err.Error() + " " + string(output))
	if match := failurePattern().FindSubmatch(output); match != nil {
		cause = string(match[1])
	}
	if absencePattern().MatchString(cause) {
		return fmt.Errorf("cannot fetch %s: %w", Redact(url), fs.ErrNotExist)
	}
	return fmt.Errorf("cannot fetch %s: %s", Redact(url), Redact(cause))
}

// Redact takes the credentials out of every URL in a text.
func Redact(text string) string { return credentialsPattern().ReplaceAllString(text, "://") }
