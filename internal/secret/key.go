package secret

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"filippo.io/age"
)

// A Key encrypts what is stored. Its file is an ordinary age identity.
type Key struct {
	identity *age.X25519Identity
}

// ReadKey reads a key file.
func ReadKey(path string) (*Key, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	identities, err := age.ParseIdentities(bytes.NewReader(bytes.ReplaceAll(data, []byte("\r"), nil)))
	if err == nil {
		if identity, ok := identities[0].(*age.X25519Identity); ok {
			return &Key{identity}, nil
		}
	}
	return nil, fmt.Errorf("%s does not hold an age X25519 identity", path)
}

// CreateKey writes a new key file, or reads the one that another process wrote first.
func CreateKey(path string) (*Key, error) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = fmt.Fprintf(file, "# Lipari's key. Without it the stored secrets cannot be read: back it up.\n%s\n", identity)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return nil, err
	}
	// A link, unlike a rename, never replaces a key that is there already.
	if err := os.Link(file.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(folder.Sync(), folder.Close()); err != nil {
		return nil, err
	}
	return ReadKey(path)
}

// Recipient is the public half of the key.
func (k *Key) Recipient() string { return k.identity.Recipient().String() }

// Seal encrypts data.
func (k *Key) Seal(data []byte) ([]byte, error) {
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, k.identity.Recipient())
	if err != nil {
		return nil, err
	}
	_, err = w.Write(data)
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	return sealed.Bytes(), nil
}

// Unseal decrypts what Seal returned.
func (k *Key) Unseal(sealed []byte) ([]byte, error) {
	r, err := age.Decrypt(bytes.NewReader(sealed), k.identity)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
