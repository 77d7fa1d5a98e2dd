// Package intake reads data as people bring it from elsewhere, and writes it as a backup would hold it.
//
// Each source is read twice: once in full to judge it, and once more as it is sent.
package intake

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

const bufferSize = 256 << 10

// unreadable maps the first bytes of a file to a compression that is not supported.
var unreadable = map[string]string{"\xfd7zXZ": "xz", "\x28\xb5\x2f\xfd": "zstd", "7z\xbc\xaf": "7-Zip", "Rar!": "RAR"}

// A source is an open file: a ZIP archive, or else a stream without its compression.
type source struct {
	zip    *zip.Reader
	stream *bufio.Reader
	io.Closer
}

func open(ctx context.Context, path string) (*source, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, withoutPath(err)
	case info.IsDir():
		return nil, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is read twice, so it cannot be a pipe; save it to a file first")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	s := &source{Closer: file, stream: buffered(ctx, file)}
	if starts(s.stream, "PK\x03\x04") || starts(s.stream, "PK\x05\x06") {
		if s.zip, err = zip.NewReader(file, info.Size()); errors.Is(err, zip.ErrFormat) {
			err = errors.New("the ZIP archive is damaged or cut short")
		}
	} else {
		s.stream, err = decompress(ctx, s.stream)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

// decompress takes off two layers at most: a browser may compress a download once more.
func decompress(ctx context.Context, r *bufio.Reader) (*bufio.Reader, error) {
	for range 2 {
		switch {
		case starts(r, "\x1f\x8b"):
			inner, err := gzip.NewReader(r)
			if err != nil {
				return nil, damaged(err)
			}
			r = buffered(ctx, inner)
		case starts(r, "BZh"):
			r = buffered(ctx, bzip2.NewReader(r))
		}
	}
	for magic, name := range unreadable {
		if starts(r, magic) {
			return nil, fmt.Errorf("it is packed with %s; unpack it first", name)
		}
	}
	return r, nil
}

func starts(r *bufio.Reader, text string) bool {
	head, _ := r.Peek(len(text))
	return bytes.Equal(head, []byte(text))
}

func buffered(ctx context.Context, r io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(&steady{ctx: ctx, r: r}, bufferSize)
}

// A steady reader stops when its context does, and repeats an error that a Peek may have dropped.
type steady struct {
	ctx context.Context
	r   io.Reader
	err error
}

func (s *steady) Read(data []byte) (n int, err error) {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err == nil {
		n, s.err = s.r.Read(data)
	}
	return n, s.err
}

func damaged(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("it is damaged or cut short: %w", err)
}

func withoutPath(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	return err
}
