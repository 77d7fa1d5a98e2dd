package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
	"github.com/lipari-deploy/lipari/internal/durable"
)

// PutBlob stores content and returns its hash.
func (j *Journal) PutBlob(content []byte) (string, error) {
	hash := wire.Hash(content)
	return hash, durable.Write(filepath.Join(j.folder, blobsFolder, hash), bytes.NewReader(content))
}

// Blob returns stored content, checked against its hash, and puts off its pruning.
func (j *Journal) Blob(hash string) ([]byte, error) {
	if sum, err := hex.DecodeString(hash); err != nil || len(sum) != sha256.Size {
		return nil, fmt.Errorf("%q is not a SHA-256 in hexadecimal", hash)
	}
	path := filepath.Join(j.folder, blobsFolder, hash)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("blob %s is not on the machine; upload it first", hash)
	}
	if err != nil {
		return nil, err
	}
	if wire.Hash(content) != hash {
		return nil, fmt.Errorf("blob %s is damaged; upload it again", hash)
	}
	return content, os.Chtimes(path, time.Time{}, time.Now())
}
