package docs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lipari-deploy/lipari/internal/cli"
)

const asLipari = "LIPARI_TEST_DOCS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asLipari) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// A sandbox is a reader's folder, with a home of its own and no credentials or programs.
type sandbox struct {
	root, dir string
	env       []string
	// needs holds scripts by the word, such as a deployment's name, whose first use runs them.
	needs    map[string]string
	deployed bool
}

func newSandbox(t *testing.T, example string) *sandbox {
	root := t.TempDir()
	s := &sandbox{root: root, dir: root, needs: map[string]string{}, env: []string{
		asLipari + "=1", "HOME=" + root, "PATH=", "LIPARI_HOME=" + filepath.Join(root, "home"), "LIPARI_CACHE=" + filepath.Join(root, "cache"),
		"LIPARI_SIMULATED_PACE=0", "AWS_EC2_METADATA_DISABLED=true", "GORACE=atexit_sleep_ms=0", "GOGC=400",
	}}
	folder, err := txtar.ParseFile("testdata/folder.txtar")
	must(t, err)
	for _, file := range folder.Files {
		if word, isScript := strings.CutPrefix(file.Name, "needs/"); isScript {
			s.needs[word] = string(file.Data)
		} else if file.Name == "environment" {
			s.env = append(s.env, strings.Fields(string(file.Data))...)
		} else {
			s.write(t, file.Name, string(file.Data))
		}
	}
	if strings.Contains(example, "examples") {
		must(t, os.CopyFS(filepath.Join(root, "examples"), os.DirFS(filepath.Join(repository, "examples"))))
	}
	must(t, os.Symlink("home/key.txt", filepath.Join(root, "old-key.txt")))
	s.writeCertificate(t)
	return s
}

func (s *sandbox) write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(s.dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// writeCertificate makes one anew, since a plan refuses one that has expired.
func (s *sandbox) writeCertificate(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	now := time.Now()
	wanted := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{"blog.example.com"}, NotBefore: now.Add(-time.Hour), NotAfter: now.AddDate(0, 3, 0)}
	certificate, err := x509.CreateCertificate(rand.Reader, wanted, wanted, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	s.write(t, "fullchain.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	s.write(t, "privkey.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
}

// lipari runs the program, which must end with that status, and returns its standard output.
func (s *sandbox) lipari(t *testing.T, status int, words ...string) string {
	t.Helper()
	program, err := os.Executable()
	must(t, err)
	var printed, said strings.Builder
	cmd := exec.CommandContext(t.Context(), program, words...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.env, &printed, &said
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("lipari %s should end with %d: %v\n%s%s\n"+
			"Mend the example, or add the file, variable or deployment that it takes for granted to test/docs/testdata/folder.txtar.\n"+
			`A comment with "exit status N" expects N. What cannot run on the simulated target goes in test/docs/exceptions_test.go.`,
			strings.Join(words, " "), status, err, &printed, &said)
	}
	return printed.String()
}

// deploy takes a design or a TOSCA template to the simulated target, whichever target it names.
func (s *sandbox) deploy(t *testing.T, file string, flags ...string) {
	t.Helper()
	s.lipari(t, 0, append([]string{"up", file, "--target=simulated", "--yes"}, flags...)...)
}
