//go:build linux

package emulated

import (
	"archive/zip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// PhotosCSAR is the example's archive, with one line of YAML in place of its OpenStack node's type.
func PhotosCSAR(t *testing.T, machines string) string {
	t.Helper()
	shipped := Got(zip.OpenReader(Photos + ".csar"))(t)
	defer shipped.Close()
	file := Got(os.Create(filepath.Join(t.TempDir(), "photos.csar")))(t)
	changed := zip.NewWriter(file)
	for _, entry := range shipped.File {
		if entry.Name != "service.yaml" {
			must(t, changed.Copy(entry))
			continue
		}
		text := string(Got(io.ReadAll(Got(entry.Open())(t)))(t))
		Got(io.WriteString(Got(changed.Create(entry.Name))(t), strings.Replace(text, "type: lipari.targets.OpenStack", machines, 1)))(t)
	}
	must(t, changed.Close())
	must(t, file.Close())
	return file.Name()
}
