package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/secret"
)

// A dataKey seals the store's columns with AES-256-GCM, and is itself sealed with the home's key.
// Using that key directly would cost a key exchange for every record that is read or written.
type dataKey struct {
	cipher cipher.AEAD
	home   *secret.Key
}

// Seal encrypts data.
func (k *dataKey) Seal(data []byte) ([]byte, error) { return k.cipher.Seal(nil, nil, data, nil), nil }

// Unseal decrypts what Seal returned.
func (k *dataKey) Unseal(sealed []byte) ([]byte, error) { return k.cipher.Open(nil, nil, sealed, nil) }

// loadKey never makes a new key for a home that had one, which would hide the loss. The advice
// is for that case, and is given the key's public half.
func (s *Store) loadKey(ctx context.Context, advice string) error {
	path := filepath.Join(s.home, KeyFile)
	var recipient, wrapped string
	err := s.db.QueryRowContext(ctx, `SELECT value, (SELECT value FROM settings WHERE name = 'data key')
		FROM settings WHERE name = 'recipient'`).Scan(&recipient, &wrapped)
	if errors.Is(err, sql.ErrNoRows) {
		recipient, wrapped, err = s.createKeys(ctx, path)
	}
	if err != nil {
		return err
	}
	key, err := secret.ReadKey(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("its key %s is missing; %s", path, fmt.Sprintf(advice, recipient))
	case err != nil:
		return err
	case key.Recipient() != recipient:
		return fmt.Errorf("%s is not its key; %s", path, fmt.Sprintf(advice, recipient))
	}
	s.key, err = unwrap(key, wrapped)
	return err
}

func (s *Store) createKeys(ctx context.Context, path string) (recipient, wrapped string, err error) {
	key, err := secret.CreateKey(path)
	if err != nil {
		return "", "", err
	}
	raw := make([]byte, 32)
	_, _ = rand.Read(raw) // it never fails
	sealed, err := key.Seal(raw)
	if err != nil {
		return "", "", err
	}
	recipient, wrapped = key.Recipient(), base64.StdEncoding.EncodeToString(sealed)
	_, err = s.db.ExecContext(ctx, `INSERT INTO settings VALUES ('recipient', $1), ('data key', $2)`, recipient, wrapped)
	return recipient, wrapped, err
}

func unwrap(key *secret.Key, wrapped string) (*dataKey, error) {
	sealed, err := base64.StdEncoding.DecodeString(wrapped)
	if err != nil {
		return nil, err
	}
	raw, err := key.Unseal(sealed)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(raw)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &dataKey{aead, key}, err
}

// Key is the home's key.
func (s *Store) Key() *secret.Key { return s.key.home }
