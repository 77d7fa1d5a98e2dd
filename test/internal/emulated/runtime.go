//go:build linux

package emulated

import (
	_ "embed"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/test/internal/faults"
)

var (
	//go:embed loop.js
	nodeLoop string
	//go:embed loop.py
	pythonLoop string
)

// A runtime does what kumo leaves out: it runs a function's handler. It takes the code and the
// environment from the request that made the function, so that a test runs what Lipari sent.
type runtime struct{ t *testing.T }

type creation struct {
	FunctionName, Runtime, Handler string
	Code                           struct{ ZipFile []byte }
	Environment                    struct{ Variables map[string]string }
}

func (r *runtime) notice(request faults.Request, reply faults.Reply) {
	if request.Method != http.MethodPost || request.Target != "/2015-03-31/functions" || reply.Status/100 != 2 {
		return
	}
	var made creation
	err := json.Unmarshal(request.Body, &made)
	if err == nil {
		err = r.run(made)
	}
	if err != nil {
		r.t.Errorf("cannot run the function %s: %v", made.FunctionName, err)
	}
}

func (r *runtime) run(made creation) error {
	cache, folder := os.Getenv("LIPARI_CACHE"), r.t.TempDir()
	files, err := bundle.Unpack(made.Code.ZipFile)
	for name, content := range files {
		path := filepath.Join(folder, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
	}
	command := exec.Command(filepath.Join(cache, "lambda", "bin", "node"), "-e", nodeLoop)
	if strings.HasPrefix(made.Runtime, "python") {
		command = exec.Command(filepath.Join(cache, "moto", "bin", "python"), "-c", pythonLoop)
	}
	command.Dir, command.Stdout, command.Stderr = folder, os.Stdout, os.Stderr
	command.Env = []string{
		"_HANDLER=" + made.Handler, "AWS_LAMBDA_RUNTIME_API=127.0.0.1:" + port + "/_runtime/" + made.FunctionName,
		"NODE_PATH=" + filepath.Join(cache, "lambda", "lib", "node_modules"), "AWS_ENDPOINT_URL=" + Endpoint, "AWS_REGION=" + Region,
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=testing", "AWS_SECRET_ACCESS_KEY=testing",
	}
	for name, value := range made.Environment.Variables {
		command.Env = append(command.Env, name+"="+value)
	}
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		r.t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	}
	return err
}
