package relay

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// An entry is one file of an archive.
type entry struct {
	// archive is the archive's folder in the cache, and base its URL.
	archive, base string
	// name begins with dists/ or pool/.
	name string
}

func (e entry) path() string { return filepath.Join(e.archive, e.name) }

// fresh tells whether a copy downloaded at some time can still be served.
func (e entry) fresh(downloaded time.Time) bool {
	if strings.HasPrefix(e.name, "pool/") || strings.Contains(e.name, "/by-hash/") {
		return true
	}
	// An index that is older than its release file may not match it.
	suite := strings.Split(e.name, "/")[1]
	release, err := os.Stat(filepath.Join(e.archive, "dists", suite, "InRelease"))
	if err == nil && release.ModTime().After(downloaded) {
		return false
	}
	return time.Since(downloaded).Abs() < indexLifetime
}

// store moves a finished download into the cache.
func (e entry) store(download string) error {
	file, err := os.Open(download)
	if err != nil {
		return err
	}
	defer file.Close()
	if !e.matches(file) {
		return fmt.Errorf("the mirror sent something other than %s; a proxy or a login page may be in the way", e.name)
	}
	now := time.Now()
	if err := errors.Join(os.Chtimes(download, now, now), file.Sync(), os.MkdirAll(filepath.Dir(e.path()), 0o755)); err != nil {
		return err
	}
	return os.Rename(download, e.path())
}

// matches keeps out of the cache what cannot be the file asked for. Apt would refuse it, but then
// for as long as the cache kept it.
func (e entry) matches(content io.Reader) bool {
	switch {
	case strings.HasSuffix(path.Dir(e.name), "/by-hash/SHA256"):
		hash := sha256.New()
		_, err := io.Copy(hash, content)
		return err == nil && hex.EncodeToString(hash.Sum(nil)) == path.Base(e.name)
	case path.Ext(e.name) == ".deb":
		return begins(content, "!<arch>\n")
	case path.Base(e.name) == "InRelease":
		return begins(content, "-----BEGIN PGP SIGNED MESSAGE-----")
	default:
		return true
	}
}

func begins(content io.Reader, prefix string) bool {
	start, err := io.ReadAll(io.LimitReader(content, int64(len(prefix))))
	return err == nil && string(start) == prefix
}
