package nfsmount

import (
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc/rpctest"
)

// lossyRelay passes calls to the server, but hangs up instead of giving the first reply to each change.
// Each connection comes from a new port, so the server runs the repeat again, as it would after a restart.
type lossyRelay struct{ lost sync.Map }

func (r *lossyRelay) serve(listener net.Listener) {
	for port := 200; port < 600; port++ {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{Port: port}}
		if server, err := dialer.Dial("tcp", "127.0.0.1:2049"); err == nil {
			for r.pass(client, server) {
			}
			server.Close()
		}
		client.Close()
	}
}

func (r *lossyRelay) pass(client, server net.Conn) bool {
	const write, link = 7, 15 // The procedures between these two change something.
	record, err := forward(client, server)
	if err != nil {
		return false
	}
	if call := rpctest.Decode(record); call.Procedure >= write && call.Procedure <= link {
		if _, repeat := r.lost.LoadOrStore(call.XID, call.Procedure); !repeat {
			_, _ = forward(server, io.Discard)
			return false
		}
	}
	_, err = forward(server, client)
	return err == nil
}

func forward(from io.Reader, to io.Writer) ([]byte, error) {
	record, err := rpc.ReadRecord(from)
	if err == nil {
		_, err = to.Write(rpctest.Frame(record))
	}
	return record, err
}

func lostRepliesDoNoHarm(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:3049")
	must(t, err)
	defer listener.Close()
	var relay lossyRelay
	go relay.serve(listener)
	defer mountClient(t, "/run/lossy", "--port", "3049").stop(t)

	shell(t, nil, `cd /run/lossy; mkdir lost lost/gone; cd lost; set -C; echo once >file; touch plain
		ln file hard; ln -s hard soft; mv file moved; rm moved plain; rmdir gone`)
	wantContent(t, mountB+"/lost/soft", "once\n")
	if got := shell(t, nil, "ls -A "+mountB+"/lost"); got != "hard\nsoft" {
		t.Errorf("the directory holds %q", got)
	}
	kinds := map[uint32]bool{}
	for _, procedure := range relay.lost.Range {
		kinds[procedure.(uint32)] = true
	}
	if len(kinds) != 8 {
		t.Errorf("replies were lost for the procedures %v, want all 8 that change something", kinds)
	}
}

func (l *lab) restartLosesNoWrite(t *testing.T) {
	a, b := views(t)
	content := noise(16 << 20)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		file, err := os.Create(a + "/file")
		must(t, err)
		underWay, restarted := make(chan struct{}), make(chan struct{})
		var writer sync.WaitGroup
		writer.Go(func() {
			for i, part := range slices.Collect(slices.Chunk([]byte(content), 32<<10)) {
				switch i {
				case 20:
					close(underWay)
				case 500:
					<-restarted
				}
				_, err := file.Write(part)
				wantError(t, err, nil)
			}
		})
		<-underWay
		l.stopServer(t, signal)
		l.startServer(t)
		close(restarted)
		writer.Wait()
		must(t, file.Close())
		wantContent(t, b+"/file", content)
	}
}

func (l *lab) waitsAreInterruptible(t *testing.T) {
	a, b := views(t)
	put(t, a+"/file", "content")
	l.stopServer(t, syscall.SIGKILL)
	if got := shell(t, nil, "timeout 1 cat "+b+"/file || echo $?"); got != "124" {
		t.Errorf("got %q, want timeout's exit code 124", got)
	}
	l.startServer(t)
	wantContent(t, b+"/file", "content")
}

func mountsOn(t *testing.T, path string) int {
	return strings.Count(shell(t, nil, "cat /proc/self/mounts"), " "+path+" ")
}

func deadMountIsCleared(t *testing.T) {
	const path = "/run/killed"
	killed := mountClient(t, path)
	put(t, path+"/survivor", "content")
	held, err := os.Open(path + "/survivor")
	must(t, err)
	defer held.Close()
	must(t, killed.Process.Kill())
	_, err = killed.Process.Wait()
	must(t, err)

	successor := mountClient(t, path)
	wantContent(t, path+"/survivor", "content")
	if successor.stop(t); mountsOn(t, path) != 0 {
		t.Error("a mount is left")
	}
}

func refusalsAreExplained(t *testing.T) {
	for want, cmd := range map[string]*exec.Cmd{
		"check that the server exports /nowhere": clientCommand("127.0.0.1:/nowhere", "/run/refused"),
		"already mounted":                        clientCommand("127.0.0.1:"+exportDir, mountA),
		"not a directory":                        clientCommand("127.0.0.1:"+exportDir, "/run/image"),
	} {
		if output, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), want) {
			t.Errorf("got %q, %v; want exit 1 and %q", output, err, want)
		}
	}
}

func (l *lab) stopNeedsNoServer(t *testing.T) {
	const path = "/run/stranded"
	stranded := startClient(t, path)
	stranded.await(t, "READY=1")
	l.stopServer(t, syscall.SIGKILL)
	reader := exec.Command("ls", path)
	must(t, reader.Start())
	stranded.await(t, "STATUS=waiting for NFS at 127.0.0.1:2049")
	if stranded.stop(t); mountsOn(t, path) != 0 {
		t.Error("a mount is left")
	}
	if reader.Wait() == nil {
		t.Error("a listing succeeded with no server")
	}
}
