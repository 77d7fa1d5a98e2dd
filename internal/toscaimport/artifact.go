package toscaimport

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/units"
)

// limits bound one artifact.
type limits struct {
	size  int64
	files int
}

var (
	ofComponent = limits{16 << 20, 1000}
	ofCode      = limits{bundle.MaxUnpacked, bundle.MaxFiles}
)

// A file is a part of an artifact. Its name is "" if it is the whole.
type file struct {
	name    string
	content []byte
}

// read returns an artifact's files, or nothing after saying why.
func (tr *translation) read(a *toscamodel.Artifact) []file { return tr.readWithin(a, ofComponent) }

func (tr *translation) readWithin(a *toscamodel.Artifact, most limits) []file {
	if a.Files == nil {
		_, err := a.Read()
		record(&tr.bundle.Obstacles, a.At, err)
		return nil
	}
	var files []file
	var size int64
	err := fs.WalkDir(a.Files, a.Path, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && entry.Name() == ".git" && most == ofCode:
			return fs.SkipDir
		case err != nil || entry.IsDir():
			return err
		case entry.Type()&fs.ModeSymlink != 0 && !staysIn(a.Path, name):
			return diag.Error(a.At, "the link "+diag.Quote(strings.TrimPrefix(name, a.Path+"/"))+" leads nowhere, or out of the artifact "+diag.Quote(a.File), "put a copy in its place")
		}
		info, err := fs.Stat(a.Files, name)
		if err != nil {
			return err
		}
		if size += info.Size(); size > most.size || len(files) == most.files || !info.Mode().IsRegular() {
			return diag.Error(a.At, "the artifact "+diag.Quote(a.File)+" must be at most "+strconv.Itoa(most.files)+" ordinary files, of "+units.FormatSize(most.size)+" in all",
				"have an operation fetch it")
		}
		content, err := fs.ReadFile(a.Files, name)
		if name == a.Path {
			name = ""
		}
		files = append(files, file{strings.TrimPrefix(name, a.Path+"/"), content})
		return err
	})
	if err != nil {
		record(&tr.bundle.Obstacles, a.At, err)
		return nil
	}
	if a.Checksum != "" && len(files) == 1 {
		tr.verify(a, files[0].content)
	}
	return files
}

// staysIn tells whether a link leads to a file in a folder. Only the disk has links, and its paths
// count from the root.
func staysIn(folder, link string) bool {
	top, err := filepath.EvalSymlinks("/" + folder)
	if err != nil {
		return false
	}
	target, err := filepath.EvalSymlinks("/" + link)
	return err == nil && strings.HasPrefix(target, top+"/")
}

var checksums = map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New}

func (tr *translation) verify(a *toscamodel.Artifact, content []byte) {
	start := checksums[strings.ReplaceAll(strings.ToLower(a.ChecksumAlgorithm), "-", "")]
	if start == nil {
		tr.note(a.At, "the checksum of %s is not checked: Lipari does not know the algorithm %s", diag.Quote(a.File), diag.Quote(a.ChecksumAlgorithm))
		return
	}
	sum := start()
	sum.Write(content)
	if !strings.EqualFold(hex.EncodeToString(sum.Sum(nil)), a.Checksum) {
		tr.obstacle(a.At, "", "the artifact %s does not have its checksum", diag.Quote(a.File))
	}
}

// folder holds a unit's scripts and artifacts on its machine.
func (u *unit) folder() string { return "/opt/lipari/tosca/" + u.service }

// home is where an artifact is kept on a unit's machine. It goes by the path as written, which is the
// same wherever the template is, and only files that are written alike get folders of their own.
func (u *unit) home(a *toscamodel.Artifact) string {
	written, homes := path.Clean("/"+a.File), u.generated.homes
	if !slices.Contains(homes[written], a.Path) {
		homes[written] = append(homes[written], a.Path)
	}
	if n := slices.Index(homes[written], a.Path); n > 0 {
		return path.Join(u.folder(), strconv.Itoa(n+1), written)
	}
	return path.Join(u.folder(), written)
}

// place returns the actions that write an artifact at a path of a unit's machine.
func (u *unit) place(files []file, at string) []action {
	var actions []action
	for _, f := range files {
		a := action{File: literal(path.Join(at, f.name)), Source: u.generated.store(f.content)}
		if bytes.HasPrefix(f.content, []byte("#!")) {
			a.Mode = "0755"
		}
		actions = append(actions, a)
	}
	return actions
}

// destination is the path that an artifact gets when it is deployed to a location.
func destination(a *toscamodel.Artifact, location string) string {
	if info, err := fs.Stat(a.Files, a.Path); err == nil && !info.IsDir() && strings.HasSuffix(location, "/") {
		return location + path.Base(a.Path)
	}
	return location
}

// artifact answers get_artifact, and has the file written before the call.
func (v *view) artifact(_ *toscamodel.Node, a *toscamodel.Artifact, location string) (toscamodel.Value, bool) {
	if v.settings {
		return toscamodel.Text(v.pack(a)), true
	}
	files := v.read(a)
	switch {
	case files == nil:
		return toscamodel.Value{}, true
	case v.call == nil:
		v.note(v.at, "an output cannot hold an artifact, so this gives its name")
		return toscamodel.Text(a.File), true
	}
	u, at := v.call.unit, v.call.unit.home(a)
	if path.IsAbs(location) {
		at = destination(a, location)
	}
	v.call.files = append(v.call.files, u.place(files, at)...)
	return toscamodel.Text(at), true
}

// zipOf returns the same archive for the same files. A file that is an archive stays as it is.
func zipOf(a *toscamodel.Artifact, files []file) []byte {
	if len(files) == 1 && files[0].name == "" && bytes.HasPrefix(files[0].content, []byte("PK\x03\x04")) {
		return files[0].content
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: cmp.Or(f.name, path.Base(a.Path)), Method: zip.Deflate}
		if header.SetMode(0o644); bytes.HasPrefix(f.content, []byte("#!")) || bytes.HasPrefix(f.content, []byte("\x7fELF")) {
			header.SetMode(0o755)
		}
		// Nothing can fail in writing to memory, and the result is checked.
		if entry, err := w.CreateHeader(header); err == nil {
			_, _ = entry.Write(f.content)
		}
	}
	_ = w.Close()
	return out.Bytes()
}

// pack keeps an artifact as an archive, and returns the value that stands for it.
func (tr *translation) pack(a *toscamodel.Artifact) string {
	if known := tr.archives[a.Path]; known != "" && a.Files != nil {
		return known
	}
	zipped := zipOf(a, tr.readWithin(a, ofCode))
	if err := bundle.Check(zipped); err != nil && a.Files != nil {
		tr.obstacle(a.At, "", "cannot use the artifact %s: %v", diag.Quote(a.File), err)
	}
	hash := digest(string(zipped))
	tr.bundle.Archives[hash], tr.archives[a.Path] = zipped, bundle.DigestPrefix+hash
	return tr.archives[a.Path]
}
