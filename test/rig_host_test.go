package test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A footprint is what a running deployment takes on the host. Namespaces are not listed, since only
// a process or a mount can keep one.
type footprint struct {
	home string
	// unit starts the name of the cgroup that holds the machines.
	unit string
}

// footprint learns the deployment's id from the name of the folder that holds its disks.
func (d *deployment) footprint(t *testing.T) footprint {
	t.Helper()
	f := footprint{home: d.home}
	walkHome(t, d.home, func(string) {}, func(disks string) { f.unit = "lipari-" + filepath.Base(filepath.Dir(disks)) })
	if f.unit == "" {
		t.Fatal("cannot find the disks of the machines")
	}
	return f
}

// remains lists, by kind, what of the deployment is on the host now.
func (f footprint) remains(t *testing.T) map[string][]string {
	t.Helper()
	var cgroups, disks []string
	for _, parent := range []string{"", "*/", "*/*/"} {
		found, _ := filepath.Glob("/sys/fs/cgroup/" + parent + f.unit + "*")
		cgroups = append(cgroups, found...)
	}
	walkHome(t, f.home, func(string) {}, func(folder string) { disks = append(disks, folder) })
	return map[string][]string{
		"processes":    running(slices.Concat(filesHolding("/proc/[0-9]*/cmdline", f.home), filesHolding("/proc/[0-9]*/cgroup", f.unit))),
		"mounts":       filesHolding("/proc/[0-9]*/mountinfo", f.home),
		"loop devices": filesHolding("/sys/block/loop*/loop/backing_file", f.home),
		"cgroups":      cgroups,
		"disks":        disks,
	}
}

// running drops the files of processes that have ended and only wait to be collected.
func running(files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool {
		line, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "cmdline"))
		return len(line) == 0
	})
}

func filesHolding(pattern, text string) []string {
	files, _ := filepath.Glob(pattern)
	return slices.DeleteFunc(files, func(file string) bool {
		data, _ := os.ReadFile(file)
		return !bytes.Contains(data, []byte(text))
	})
}

// walkHome visits Lipari's own files, and the folders of machines' disks without entering them.
func walkHome(t *testing.T, home string, file, disks func(path string)) {
	t.Helper()
	must(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "disks":
			disks(path)
			return fs.SkipDir
		case entry.Type().IsRegular():
			file(path)
		}
		return nil
	}))
}

// storeFiles gives the contents of Lipari's own files, by their paths in the home.
func (d *deployment) storeFiles(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	walkHome(t, d.home, func(path string) {
		data, err := os.ReadFile(path)
		must(t, err)
		files[strings.TrimPrefix(path, d.home)] = string(data)
	}, func(string) {})
	return files
}
