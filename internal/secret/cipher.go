package secret

import (
	"errors"
	"io"
	"slices"

	"filippo.io/age"
)

// Why a cipher cannot open a file.
var (
	ErrWrongKey        = errors.New("it was encrypted with another key")
	ErrWrongPassphrase = errors.New("the passphrase is wrong")
	ErrNeedsKey        = errors.New("it was encrypted with a key, and not with a passphrase")
	ErrNeedsPassphrase = errors.New("it was encrypted with a passphrase")
)

// A Cipher encrypts files of any size, in the format of age.
type Cipher struct {
	recipient age.Recipient
	identity  age.Identity
}

// Cipher returns the cipher that uses the key.
func (k *Key) Cipher() Cipher { return Cipher{k.identity.Recipient(), k.identity} }

// Passphrase returns the cipher that uses a passphrase. Each use takes about a second, and 256 MiB.
func Passphrase(passphrase Text) (Cipher, error) {
	recipient, err := age.NewScryptRecipient(passphrase.Reveal())
	if err != nil {
		return Cipher{}, err
	}
	identity, err := age.NewScryptIdentity(passphrase.Reveal())
	return Cipher{recipient, identity}, err
}

// Encrypt returns a writer that must be closed.
func (c Cipher) Encrypt(to io.Writer) (io.WriteCloser, error) { return age.Encrypt(to, c.recipient) }

// Decrypt returns the content and its size. Every read is authenticated. The zero Cipher opens
// nothing, and tells what would.
func (c Cipher) Decrypt(file io.ReaderAt, size int64) (io.ReaderAt, int64, error) {
	if c.identity == nil {
		var err error
		if c.identity, err = age.GenerateX25519Identity(); err != nil {
			return nil, 0, err
		}
	}
	content, size, err := age.DecryptReaderAt(file, size, c.identity)
	mismatch, ok := errors.AsType[*age.NoIdentityMatchError](err)
	if !ok {
		return content, size, err
	}
	_, given := c.identity.(*age.ScryptIdentity)
	switch needed := slices.Contains(mismatch.StanzaTypes, "scrypt"); {
	case needed && given:
		return nil, 0, ErrWrongPassphrase
	case needed:
		return nil, 0, ErrNeedsPassphrase
	case given:
		return nil, 0, ErrNeedsKey
	}
	return nil, 0, ErrWrongKey
}
