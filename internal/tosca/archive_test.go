package tosca

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const meta = "TOSCA-Meta-File-Version: 1.1\r\nCSAR-Version: 1.1\r\nEntry-Definitions: Definitions/main.yaml\r\n\r\nName: x\r\n"

var csarFiles = map[string]string{
	"TOSCA-Metadata/TOSCA.meta": meta,
	"Definitions/main.yaml":     simple + "imports: [types.yaml]\n" + using("App"),
	"Definitions/types.yaml":    simple + "node_types: {App: {artifacts: {a: ../scripts/a.sh, b: scripts/a.sh, c: /scripts/a.sh}}}",
	"scripts/a.sh":              "true",
}

// zipOf also adds entries that have only a header.
func zipOf(t testing.TB, files map[string]string, headers ...*zip.FileHeader) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := w.Create(name)
		if err == nil {
			_, err = entry.Write([]byte(files[name]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, header := range headers {
		if _, err := w.CreateRaw(header); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func tarOf(t testing.TB, files map[string]string) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	w := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		err := w.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(files[name])), Mode: 0o644})
		if _, written := w.Write([]byte(files[name])); errors.Join(err, written) != nil {
			t.Fatal(err, written)
		}
	}
	if err := errors.Join(w.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestACSARIsReadHoweverItWasPacked(t *testing.T) {
	nested, windows := map[string]string{"__MACOSX/._shop": ""}, map[string]string{}
	for name, content := range csarFiles {
		nested["shop/"+name], windows[strings.ReplaceAll(name, "/", `\`)] = content, content
	}
	folder := folderOf(t, map[string]string{
		"plain.csar": string(zipOf(t, csarFiles)), "nested.zip": string(zipOf(t, nested)),
		"windows.zip": string(zipOf(t, windows)), "shop.tar.gz": string(tarOf(t, csarFiles)),
	})
	paths, _ := filepath.Glob(folder + "/*")
	for _, path := range append(paths, folderOf(t, csarFiles)) {
		artifacts := mustLoad(t, path, Options{}).Node("app").Artifacts
		if len(artifacts) != 3 {
			t.Errorf("%s has %d artifacts", path, len(artifacts))
		}
		for _, a := range artifacts {
			if data, err := a.Read(); string(data) != "true" {
				t.Errorf("%s: %s holds %q: %v", path, a.File, data, err)
			}
		}
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	link := &zip.FileHeader{Name: "link"}
	link.SetMode(fs.ModeSymlink)
	many := make([]*zip.FileHeader, 20_001)
	for i := range many {
		many[i] = &zip.FileHeader{Name: "folder/"}
	}
	whole := zipOf(t, csarFiles)
	for want, data := range map[string][]byte{
		`"../a" points outside`:                    zipOf(t, map[string]string{"../a": ""}),
		`"..\\a" points outside`:                   zipOf(t, map[string]string{`..\a`: ""}),
		`"/a" points outside`:                      zipOf(t, map[string]string{"/a": ""}),
		`"./../a" points outside`:                  tarOf(t, map[string]string{"../a": ""}),
		"is a link":                                zipOf(t, csarFiles, link),
		"two entries named":                        zipOf(t, csarFiles, &zip.FileHeader{Name: "scripts/a.sh"}),
		"expands past the limit of 512":            zipOf(t, csarFiles, &zip.FileHeader{Name: "big", UncompressedSize64: 1 << 40}),
		"limit of 20000 entries":                   zipOf(t, nil, many...),
		"is encrypted":                             zipOf(t, nil, &zip.FileHeader{Name: "a.yaml", Flags: 1}),
		"damaged or cut short":                     whole[:len(whole)/2],
		"neither a TOSCA.meta nor":                 zipOf(t, map[string]string{"a.txt": ""}),
		"could be the template":                    zipOf(t, map[string]string{"a.yaml": simple, "b.yml": simple}),
		"TOSCA.meta:3:1: the archive has no file":  zipOf(t, map[string]string{"TOSCA-Metadata/TOSCA.meta": meta}),
		"a.csar/main.yaml:2:1: unknown key \"no\"": zipOf(t, map[string]string{"main.yaml": simple + "no: 1"}),
	} {
		_, err := LoadBytes(t.Context(), "a.csar", data, Options{})
		wantError(t, err, want)
	}
}

func TestAnUploadReachesNothingOnTheDisk(t *testing.T) {
	folder := folderOf(t, map[string]string{"types.yaml": simple})
	t.Chdir(folder)
	path := filepath.Join(folder, "types.yaml")
	for _, reference := range []string{"types.yaml", path, "file://" + path, strings.Repeat("../", 20) + path} {
		importing := simple + "imports: ['" + reference + "']"
		holding := simple + "topology_template: {node_templates: {app: {type: Root, artifacts: {a: '" + reference + "'}}}}"
		for _, pack := range []func(string) []byte{
			func(text string) []byte { return []byte(text) },
			func(text string) []byte { return zipOf(t, map[string]string{"main.yaml": text}) },
		} {
			_, err := LoadBytes(t.Context(), "upload", pack(importing), Options{})
			wantError(t, err, "cannot find the imported file")
			template, err := LoadBytes(t.Context(), "upload", pack(holding), Options{})
			if err != nil {
				t.Fatal(err)
			}
			_, err = template.Node("app").Artifact("a").Read()
			wantError(t, err, "is missing")
		}
	}
}
