package source

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/units"
)

// The limits of an archive, which is read in memory and never unpacked to disk.
const (
	MaxArchiveBytes  = 256 << 20
	maxExpandedBytes = 512 << 20
	maxEntries       = 20_000
)

// IsArchive tells whether data starts as a ZIP file or a tar file does, the latter gzipped or not.
func IsArchive(data []byte) bool { return isZip(data) || isGzip(data) || isTar(data) }

func isZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}
func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }
func isTar(data []byte) bool {
	return len(data) >= 512 && string(data[257:262]) == "ustar" && bytes.IndexByte(data[:512], 0) >= 0
}

// An audit checks an archive's entries by their headers. Go's readers refuse an entry that holds more
// than its header says.
type audit struct {
	entries int
	bytes   uint64
	names   map[string]bool
}

func (a *audit) admit(name string, mode fs.FileMode, size uint64) error {
	a.entries++
	a.bytes += min(size, maxExpandedBytes+1)
	slashed := strings.ReplaceAll(name, `\`, "/")
	clean := path.Clean(slashed)
	switch {
	case a.entries > maxEntries:
		return fmt.Errorf("it has more than the limit of %d entries", maxEntries)
	case a.bytes > maxExpandedBytes:
		return fmt.Errorf("it expands past the limit of %s", units.FormatSize(maxExpandedBytes))
	case path.IsAbs(clean) || strings.Contains("/"+slashed+"/", "/../") || len(clean) > 1 && clean[1] == ':':
		return fmt.Errorf("its entry %s points outside it", diag.Quote(name))
	case len(clean) > 1024:
		return fmt.Errorf("the name of its entry %s is longer than 1024 bytes", diag.Quote(name))
	case mode.IsDir():
		return nil
	case !mode.IsRegular():
		return fmt.Errorf("its entry %s is a link or a device, not a file", diag.Quote(name))
	case a.names[clean]:
		return fmt.Errorf("it has two entries named %s", diag.Quote(name))
	}
	a.names[clean] = true
	return nil
}

func openArchive(data []byte) (fs.FS, error) {
	if len(data) > MaxArchiveBytes {
		return nil, fmt.Errorf("it is larger than the limit of %s", units.FormatSize(MaxArchiveBytes))
	}
	if !isZip(data) {
		var err error
		if data, err = tarToZip(data); err != nil {
			return nil, err
		}
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("it is damaged or cut short")
	}
	a := audit{names: map[string]bool{}}
	for _, entry := range archive.File {
		if err := a.admit(entry.Name, entry.Mode(), entry.UncompressedSize64); err != nil {
			return nil, err
		}
		if entry.Flags&1 != 0 {
			return nil, errors.New("it is encrypted")
		}
	}
	return archive, nil
}

// tarToZip repacks a tar file, since a ZIP file can be read in any order.
func tarToZip(data []byte) ([]byte, error) {
	damaged := errors.New("it is damaged, cut short or not a tar file")
	var stream io.Reader = bytes.NewReader(data)
	if isGzip(data) {
		unzipped, err := gzip.NewReader(stream)
		if err != nil {
			return nil, damaged
		}
		stream = io.LimitReader(unzipped, maxExpandedBytes+maxEntries*4096)
	}
	var packed bytes.Buffer
	reader, writer, a := tar.NewReader(stream), zip.NewWriter(&packed), audit{names: map[string]bool{}}
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			err = writer.Close()
			return packed.Bytes(), err
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, damaged
		}
		mode := header.FileInfo().Mode()
		switch header.Typeflag {
		case tar.TypeLink:
			mode |= fs.ModeSymlink
		case tar.TypeXGlobalHeader:
			mode |= fs.ModeDir
		}
		if err := a.admit(header.Name, mode, uint64(header.Size)); err != nil {
			return nil, err
		} else if mode.IsDir() {
			continue
		}
		stored := &zip.FileHeader{Name: path.Clean(header.Name)}
		stored.SetMode(mode)
		entry, err := writer.CreateHeader(stored)
		if err != nil {
			return nil, err
		}
		if _, err := io.Copy(entry, reader); err != nil {
			return nil, damaged
		}
	}
}
