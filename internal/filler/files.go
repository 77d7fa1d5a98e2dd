package filler

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/secret"
)

const inlinePrefix = "data:application/zip;base64,"

// pathPattern tells a path from the text of a file, which has spaces or punctuation.
var pathPattern = lazy.Regexp(`^(~/|\.\.?/)[^\n]*$|^/[^/*\n][^\n]*$|^[^\s<({=]+$`)

// files turns the value of a variable of that type into the digest of an archive, which it keeps.
// The text of a single file stays as it is.
func (f *filling) files(sl slot, value Value) Value {
	text, at := value.Text.Reveal(), diag.Position{}
	setting := settingFor(sl)
	if setting != nil {
		at = setting.ValueAt
	}
	var err error
	switch _, isDigest := bundle.Hash(text); {
	case value.Origin == Missing || f.dry:
		return value
	case strings.HasPrefix(text, inlinePrefix):
		text, err = f.decode(text)
	case isDigest:
		err = f.recall(text)
	case setting != nil && setting.File != "" || f.isPath(sl, text):
		value.From = text
		text, err = f.pack(sl, text)
	}
	if err != nil {
		suggestion := "give a folder, a ZIP or tar archive, or the text of one file"
		if errors.Is(err, errNotLocal) {
			suggestion = "give the text of one file, or the archive as " + inlinePrefix + "…"
		}
		f.problems.Add(at, strings.Replace(fmt.Sprintf("cannot read %s from %s: %v", sl.name(), value.From, err), " from :", ":", 1), suggestion)
		return Value{Origin: Missing}
	}
	value.Text = secret.New(text)
	return value
}

// isPath also takes a name with spaces, if there is such a folder or file, or was last time.
func (f *filling) isPath(sl slot, text string) bool {
	if previous, _ := f.Previous.Get(sl.name()); previous.From == text || pathPattern().MatchString(text) {
		return true
	}
	_, sent := f.design.Enclosed().Archives[strings.TrimSpace(text)]
	return sent || f.Local && exists(text, f.design.File)
}

func exists(path, designFile string) bool {
	located, err := locate(path, designFile)
	if err == nil {
		_, err = os.Stat(located)
	}
	return err == nil
}

func (f *filling) keep(zipped []byte) string {
	sum := sha256.Sum256(zipped)
	digest := bundle.DigestPrefix + hex.EncodeToString(sum[:])
	f.values.archives[digest] = zipped
	return digest
}

func (f *filling) decode(text string) (string, error) {
	zipped, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(text, inlinePrefix))
	if err == nil {
		err = bundle.Check(zipped)
	}
	return f.keep(zipped), err
}

// recall fetches an archive that the deployment was given before.
func (f *filling) recall(digest string) (err error) {
	switch {
	case f.values.archives[digest] != nil:
	case f.Archive == nil:
		err = errors.New("no archive with that digest is stored")
	default:
		f.values.archives[digest], err = f.Archive(strings.TrimPrefix(digest, bundle.DigestPrefix))
	}
	return err
}

func (f *filling) pack(sl slot, path string) (string, error) {
	if digest := f.packed[path]; digest != "" {
		return digest, nil
	}
	var zipped []byte
	var err error
	if f.Local {
		zipped, err = packPath(path, f.design.File)
	} else if zipped, err = enclosed(f.design.Enclosed().Archives, strings.TrimSpace(path)); err == nil {
		err = bundle.Check(zipped)
	}
	if previous, known := f.Previous.Get(sl.name()); errors.Is(err, errNotLocal) && known && previous.From == path {
		return previous.Text.Reveal(), f.recall(previous.Text.Reveal())
	} else if err != nil {
		return "", err
	}
	f.packed[path] = f.keep(zipped)
	return f.packed[path], nil
}

func packPath(path, designFile string) ([]byte, error) {
	located, err := locate(path, designFile)
	if err != nil {
		return nil, err
	}
	return bundle.Pack(located)
}

// AddArchive gives values that were kept from an earlier Fill one of their archives back.
func (v *Values) AddArchive(digest string, content []byte) { v.archives[digest] = content }

// Archives holds the ZIP archives that values of the type "files" stand for, by their digests.
func (v *Values) Archives() map[string][]byte {
	if v == nil {
		return nil
	}
	return v.archives
}
