package assistant

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/store"
)

// tokenPrefix lets a person, or a scanner of repositories, know a token for what it is.
const tokenPrefix = "lipari_"

var tokenShape = lazy.Regexp(`^` + tokenPrefix + `[A-Z2-7]{26,}$`)

// IsNamedToken reports whether a key is such as CreateToken makes, be it revoked or not.
func IsNamedToken(key string) bool { return tokenShape().MatchString(key) }

// tokenName has no space or bracket, so that it cannot pass for another actor in the history.
var tokenName = lazy.Regexp(`^[a-z0-9][a-z0-9._@-]{0,63}$`)

// A KeyDigest is all that is stored of a random key. Such a key cannot be guessed, so a fast hash will do.
type KeyDigest string

// DigestOf returns the digest of a token's secret, or of a ticket's key.
func DigestOf(key string) KeyDigest {
	sum := sha256.Sum256([]byte(key))
	return KeyDigest(hex.EncodeToString(sum[:]))
}

// CreateToken makes a token, and returns the only copy of its secret.
func (a *Assistant) CreateToken(ctx context.Context, name string, role report.Role) (report.Token, secret.Text, error) {
	t := report.Token{Name: normal(name), Role: role, Created: time.Now().Truncate(time.Millisecond)}
	switch {
	case !tokenName().MatchString(t.Name):
		return t, secret.Text{}, refuse(`use up to 64 letters, digits and "._@-", starting with a letter or digit`, "a token cannot be named %q", name)
	case !role.Known():
		return t, secret.Text{}, refuse("use viewer or operator", "there is no role %q", role)
	}
	s, err := a.store(ctx)
	if err != nil {
		return t, secret.Text{}, err
	}
	key := tokenPrefix + rand.Text()
	err = s.AddToken(ctx, t, string(DigestOf(key)), a.deed(ctx, report.CreatedToken, "", fmt.Sprintf("%s (%s)", t.Name, role)))
	if errors.Is(err, store.ErrTaken) {
		err = refuse("revoke it first, or choose another name", "there is a token %q already", t.Name)
	}
	return t, secret.New(key), err
}

// Tokens lists those that have not been revoked.
func (a *Assistant) Tokens(ctx context.Context) ([]report.Token, error) {
	tokens, err := orNothing(read(ctx, a, func(s *store.Store) ([]report.Token, error) { return s.Tokens(ctx) }))
	return append([]report.Token{}, tokens...), err
}

// Token returns the one whose secret has a digest, or nil.
func (a *Assistant) Token(ctx context.Context, digest KeyDigest) (*report.Token, error) {
	t, err := orNothing(read(ctx, a, func(s *store.Store) (report.Token, error) { return s.Token(ctx, string(digest)) }))
	if err != nil || t.Name == "" {
		return nil, err
	}
	return &t, nil
}

// RevokeToken makes a token worthless, and returns what it was. Its name is free again.
func (a *Assistant) RevokeToken(ctx context.Context, name string) (report.Token, error) {
	tokens, err := a.Tokens(ctx)
	if err != nil {
		return report.Token{}, err
	}
	var names []string
	for _, t := range tokens {
		if names = append(names, t.Name); t.Name == normal(name) {
			// If it is not found now, someone else has just revoked it.
			return orNothing(read(ctx, a, func(s *store.Store) (report.Token, error) {
				return t, s.DeleteToken(ctx, t.Name, a.deed(ctx, report.RevokedToken, "", t.Name))
			}))
		}
	}
	suggestion := diag.Suggest(name, names)
	if len(names) == 0 {
		suggestion = "there are none"
	}
	return report.Token{}, refuse(suggestion, "there is no token %q", name)
}
