//go:build linux

package aws

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/test/internal/rig"
)

// The namespace is the suite's own, so the port is free.
const (
	motoPort = "4566"
	motoURL  = "http://127.0.0.1:" + motoPort
	region   = "us-east-1"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(withMoto{m})) }

type withMoto struct{ tests *testing.M }

func (w withMoto) Run() int {
	server := exec.Command(filepath.Join(os.Getenv("LIPARI_CACHE"), "moto", "bin", "moto_server"), "-H", "127.0.0.1", "-p", motoPort)
	server.Env = append(os.Environ(), "MOTO_AMIS_PATH=testdata/images.json")
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := server.Start(); err != nil {
		fmt.Fprintf(os.Stderr, "cannot start moto: %v; run scripts/clouds/aws.sh\n", err)
		return 1
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if conn, err := net.Dial("tcp", "127.0.0.1:"+motoPort); err == nil {
			conn.Close()
			return w.tests.Run()
		}
	}
	fmt.Fprintf(os.Stderr, "gave up waiting for %s to listen\n", server.Path)
	return 1
}
