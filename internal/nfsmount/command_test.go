package nfsmount

import (
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/nfsmount/nfs3"
)

func TestArgumentsNameTheExport(t *testing.T) {
	for args, want := range map[string]nfs3.Export{
		"files:/srv/a:/b /mnt":                  {Host: "files", Path: "/srv/a:/b", Port: 2049, MountPort: 20048},
		"--port 1 [::1]:/ /mnt/ --mount-port=2": {Host: "::1", Path: "/", Port: 1, MountPort: 2},
	} {
		if got, err := parseArguments(strings.Fields(args)); err != nil || got != (options{want, "/mnt"}) {
			t.Errorf("%s: got %+v, %v", args, got, err)
		}
	}
}

func TestWrongArgumentsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"localhost:/srv":                   "a mount point",
		"localhost /mnt":                   "HOST:/EXPORT",
		":/srv /mnt":                       "HOST:/EXPORT",
		"localhost:2049:/srv /mnt":         "HOST:/EXPORT",
		"--port 70000 localhost:/srv /mnt": "70000",
		"--port 0 localhost:/srv /mnt":     "between 1 and 65535",
		"--soft localhost:/srv /mnt":       "--soft",
	} {
		var output strings.Builder
		code := Main(strings.Fields(args), &output, &output)
		if first, _, _ := strings.Cut(output.String(), "\n"); code != 2 || !strings.Contains(first, want) {
			t.Errorf("%s: exit %d, %q; want 2 and %q", args, code, first, want)
		}
	}
}
