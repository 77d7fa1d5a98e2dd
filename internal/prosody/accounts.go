package prosody

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // SCRAM-SHA-1 is the mechanism that every XMPP client has.
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/secret"
)

const scramIterations = 10000

var (
	// These names and passwords are the same after the preparation that XMPP applies to them.
	userPattern     = lazy.Regexp(`^[a-z0-9][a-z0-9._-]*$`)
	passwordPattern = lazy.Regexp(`^[ -~]{1,1000}$`)
	notAlphanumeric = lazy.Regexp(`[^a-zA-Z0-9]`)
)

// storedName is how Prosody's storage spells a user or a host in a path.
func storedName(name string) string {
	return notAlphanumeric().ReplaceAllStringFunc(name, func(c string) string { return fmt.Sprintf("%%%02x", c) })
}

// accountFile takes a bare address in Domain or MachineDomain.
func (s *Server) accountFile(jid string) (string, error) {
	user, domain, _ := strings.Cut(jid, "@")
	if !userPattern().MatchString(user) || len(user) > 150 || len(storedName(user)) > 240 {
		return "", fmt.Errorf("%.80q is not a user name: use up to 80 lower-case letters, digits, dots, hyphens and underscores", user)
	}
	if domain != s.Domain() && domain != s.MachineDomain() {
		return "", fmt.Errorf("%.80q is not an address in %s", jid, s.Domain())
	}
	return s.path(dataFolder, storedName(domain), "accounts", storedName(user)+".dat"), nil
}

// HasAccount tells whether a bare address has an account.
func (s *Server) HasAccount(jid string) bool {
	path, err := s.accountFile(jid)
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil
}

// SetAccount makes the account of a bare address in Domain or MachineDomain, whether or not the server
// runs. An account that exists gets the new password, and loses its connections. Only a hash is stored.
func (s *Server) SetAccount(ctx context.Context, jid string, password secret.Text) error {
	existed := s.HasAccount(jid)
	err := s.writeAccount(jid, password.Reveal())
	if err == nil && existed {
		err = s.evict(ctx, jid)
	}
	if err != nil {
		return fmt.Errorf("cannot make the account: %w", err)
	}
	return nil
}

func (s *Server) writeAccount(jid, password string) error {
	path, err := s.accountFile(jid)
	if err != nil {
		return err
	}
	if !passwordPattern().MatchString(password) {
		return errors.New("a password must have 1 to 1000 printable ASCII characters")
	}
	salt := rand.Text()
	salted, err := pbkdf2.Key(sha1.New, password, []byte(salt), scramIterations, sha1.Size)
	if err != nil {
		return err
	}
	derive := func(label string) []byte {
		mac := hmac.New(sha1.New, salted)
		mac.Write([]byte(label))
		return mac.Sum(nil)
	}
	record := fmt.Appendf(nil, "return { iteration_count = %d; salt = %s; stored_key = \"%x\"; server_key = \"%x\"; };\n",
		scramIterations, luaString(salt), sha1.Sum(derive("Client Key")), derive("Server Key")) //nolint:gosec // As above.
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return replaceFile(path, record)
}

// RemoveAccount removes an account, if it exists, with its roster and stored messages. It returns once
// the account's connections have ended.
func (s *Server) RemoveAccount(ctx context.Context, jid string) error {
	path, err := s.accountFile(jid)
	if err == nil {
		err = os.RemoveAll(path)
	}
	if err == nil {
		err = s.evict(ctx, jid)
	}
	if err == nil {
		// This takes the account too, should a last change of password have written it again.
		err = purge(filepath.Dir(filepath.Dir(path)), strings.TrimSuffix(filepath.Base(path), ".dat"))
	}
	if err != nil {
		return fmt.Errorf("cannot remove the account: %w", err)
	}
	return nil
}

// purge removes a user's files from each store of a host.
func purge(host, user string) error {
	stores, err := os.ReadDir(host)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, store := range stores {
		for _, ending := range []string{".dat", ".list", ".lidx"} {
			if store.IsDir() {
				err = errors.Join(err, os.RemoveAll(filepath.Join(host, store.Name(), user+ending)))
			}
		}
	}
	return err
}

// evict leaves a note for the plugin, which removes it when the account has no connection left.
func (s *Server) evict(ctx context.Context, jid string) error {
	if !s.running() {
		return nil
	}
	note := s.path(evictionFolder, jid)
	if err := os.WriteFile(note, nil, 0o600); err != nil {
		return err
	}
	return await(ctx, time.Minute, "the XMPP server to end the connections of "+jid, func() bool {
		_, err := os.Stat(note)
		return errors.Is(err, fs.ErrNotExist) || !s.running()
	})
}
