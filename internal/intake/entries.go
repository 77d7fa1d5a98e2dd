package intake

import (
	"archive/tar"
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const maxLink = 4096

// A visitor is given each entry under a clean, relative name. Only a regular file has content.
type visitor func(h *tar.Header, content io.Reader) error

// walkEntries visits what a folder, a ZIP archive or a tar archive holds.
func walkEntries(ctx context.Context, from string, visit visitor) error {
	tidy := func(h *tar.Header, content io.Reader) error {
		if slices.Contains(strings.Split(h.Name, "/"), "..") {
			return fmt.Errorf("the entry %q leads out of the archive", h.Name)
		}
		if h.Name = relative(h.Name); h.Name == "" || isLitter(h.Name) {
			return ctx.Err()
		}
		return errors.Join(ctx.Err(), visit(h, content))
	}
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		return walkFolder(from, tidy)
	}
	file, err := open(ctx, from)
	if err != nil {
		return err
	}
	defer file.Close()
	if file.zip != nil {
		return walkZip(file.zip, tidy)
	}
	return walkTar(file.stream, tidy)
}

func relative(name string) string { return path.Clean("/" + name)[1:] }

// isLitter knows what macOS adds to an archive.
func isLitter(name string) bool {
	base := path.Base(name)
	return base == ".DS_Store" || strings.HasPrefix(base, "._") || strings.HasPrefix(name+"/", "__MACOSX/")
}

func header(name string, info fs.FileInfo) *tar.Header {
	h := &tar.Header{Name: name, ModTime: info.ModTime(), Mode: int64(info.Mode().Perm()), Typeflag: tar.TypeFifo}
	switch mode := info.Mode(); {
	case mode.IsDir():
		h.Typeflag = tar.TypeDir
	case mode.IsRegular():
		h.Typeflag, h.Size = tar.TypeReg, info.Size()
	case mode&fs.ModeSymlink != 0:
		h.Typeflag = tar.TypeSymlink
	}
	return h
}

func walkFolder(folder string, visit visitor) error {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return err
	}
	return filepath.Walk(folder, func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		h := header(filepath.ToSlash(strings.TrimPrefix(file, folder)), info)
		switch h.Typeflag {
		case tar.TypeSymlink:
			if h.Linkname, err = os.Readlink(file); err != nil {
				return err
			}
		case tar.TypeReg:
			content, err := os.Open(file)
			if err != nil {
				return err
			}
			defer content.Close()
			return visit(h, content)
		}
		return visit(h, strings.NewReader(""))
	})
}

func walkZip(archive *zip.Reader, visit visitor) error {
	for _, member := range archive.File {
		if member.Flags&1 != 0 {
			return errors.New("the archive has a password; unpack it first")
		}
		// Some programs on Windows write backslashes.
		h := header(strings.ReplaceAll(member.Name, `\`, "/"), member.FileInfo())
		if strings.HasSuffix(h.Name, "/") {
			h.Typeflag, h.Size = tar.TypeDir, 0
		}
		content, err := member.Open()
		if err != nil {
			return damaged(err)
		}
		if h.Typeflag == tar.TypeSymlink {
			target, err := io.ReadAll(io.LimitReader(content, maxLink))
			if h.Linkname = string(target); err != nil {
				return damaged(err)
			}
		}
		if err := errors.Join(visit(h, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func walkTar(stream io.Reader, visit visitor) error {
	source := &ending{Reader: stream}
	archive := tar.NewReader(source)
	for first := true; ; first = false {
		h, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && source.starved && !first:
			return damaged(errors.New("the archive has no end mark"))
		case errors.Is(err, io.EOF):
			// The checksum of a compressed file comes last.
			if _, err := io.Copy(io.Discard, stream); err != nil {
				return damaged(err)
			}
			return nil
		case err != nil && first:
			return errors.New("it is not a folder, a ZIP archive or a tar archive")
		case err != nil:
			return damaged(err)
		case h.Typeflag == tar.TypeXGlobalHeader:
			continue
		case h.Typeflag == tar.TypeGNUSparse:
			h.Typeflag = tar.TypeReg
		}
		if err := visit(h, archive); err != nil {
			return err
		}
	}
}

// An ending reader notes whether it was asked for more than it had.
type ending struct {
	io.Reader
	starved bool
}

func (e *ending) Read(data []byte) (int, error) {
	n, err := e.Reader.Read(data)
	e.starved = n == 0 && errors.Is(err, io.EOF)
	return n, err
}
