package nfsmount

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The test binary starts itself again as the client, and as the test inside its namespaces.
const roleVariable = "LIPARI_NFSMOUNT_TEST_ROLE"

// All of the lab is on a tmpfs that ends with its mount namespace.
const (
	exportDir = "/run/export"
	mountA    = "/run/a"
	mountB    = "/run/b"
)

const ganeshaConfig = `
NFS_CORE_PARAM {
	Protocols = 3; NFS_Port = 2049; MNT_Port = 20048;
	Enable_NLM = false; Enable_RQUOTA = false; Enable_UDP = false;
}
NFSv4 { Graceless = true; }
EXPORT {
	Export_Id = 1; Path = ` + exportDir + `; Protocols = 3; Transports = TCP; SecType = sys;
	Access_Type = RW; Squash = no_root_squash; PrivilegedPort = true;
	FSAL { Name = VFS; }
}
`

func TestMain(m *testing.M) {
	if os.Getenv(roleVariable) == "client" {
		os.Exit(Main(os.Args[1:], os.Stdout, os.Stderr))
	}
	m.Run()
}

// inNamespaces returns true inside the namespaces. Outside, it runs the test in them and returns false.
// The PID namespace ends every process of the test with it.
func inNamespaces(t *testing.T) bool {
	if os.Getenv(roleVariable) == "lab" {
		return true
	}
	if testing.Short() || os.Geteuid() != 0 {
		t.Skip("needs root and a real server; run as root without -short")
	}
	if _, err := exec.LookPath("ganesha.nfsd"); err != nil {
		t.Skip("ganesha.nfsd is missing; install nfs-ganesha and nfs-ganesha-vfs")
	}
	cmd := exec.Command("unshare", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc",
		os.Args[0], "-test.v", "-test.timeout=5m", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), roleVariable+"=lab")
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	must(t, err)
	return false
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Fatalf("%s holds %d bytes %.40q (%v), want %d bytes %.40q", path, len(got), got, err, len(want), want)
	}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

// shell runs a script as user, or as root if that is nil, and returns its output.
func shell(t *testing.T, user *syscall.Credential, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Credential: user}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// lab is a server with an ext4 image to export.
type lab struct{ server *exec.Cmd }

func newLab(t *testing.T) *lab {
	syscall.Umask(0o022)
	shell(t, nil, `ip link set lo up
		mount -t tmpfs tmpfs /run; mount -t tmpfs tmpfs /var/lib/nfs; mkdir /run/ganesha `+exportDir+`
		truncate -s 128M /run/image; mkfs.ext4 -q -m 0 /run/image; mount -o loop /run/image `+exportDir)
	put(t, "/run/ganesha.conf", ganeshaConfig)
	// Ganesha exits unless it can register with a portmapper.
	must(t, exec.Command("rpcbind", "-f").Start())
	eventually(t, "rpcbind", func() bool { return exec.Command("rpcinfo", "-p", "127.0.0.1").Run() == nil })
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(shell(t, nil, "tail -n 20 /run/ganesha.log"))
		}
	})
	return &lab{}
}

func (l *lab) startServer(t *testing.T) {
	l.server = exec.Command("ganesha.nfsd", "-F", "-f", "/run/ganesha.conf", "-L", "/run/ganesha.log", "-p", "/run/ganesha.pid")
	must(t, l.server.Start())
}

func (l *lab) stopServer(t *testing.T, signal syscall.Signal) {
	must(t, l.server.Process.Signal(signal))
	_, err := l.server.Process.Wait()
	must(t, err)
}

// client is a running lipari-nfsmount, with the socket on which systemd would hear from it.
type client struct {
	*exec.Cmd
	notifications net.PacketConn
}

func clientCommand(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), roleVariable+"=client")
	return cmd
}

func startClient(t *testing.T, mountpoint string, flags ...string) client {
	socket := fmt.Sprintf("@notify-%d", time.Now().UnixNano())
	notifications, err := net.ListenPacket("unixgram", socket)
	must(t, err)
	cmd := clientCommand(append(flags, "127.0.0.1:"+exportDir, mountpoint)...)
	cmd.Env, cmd.Stderr = append(cmd.Env, "NOTIFY_SOCKET="+socket), os.Stderr
	must(t, cmd.Start())
	return client{cmd, notifications}
}

func (c client) await(t *testing.T, prefix string) {
	t.Helper()
	must(t, c.notifications.SetDeadline(time.Now().Add(time.Minute)))
	for buffer := make([]byte, 4096); ; {
		n, _, err := c.notifications.ReadFrom(buffer)
		must(t, err)
		if strings.HasPrefix(string(buffer[:n]), prefix) {
			return
		}
	}
}

// ignoreNotifications keeps reading them, as systemd does; a full socket would hold the client up.
func (c client) ignoreNotifications(t *testing.T) {
	must(t, c.notifications.SetDeadline(time.Time{}))
	go func() {
		for err := error(nil); err == nil; {
			_, _, err = c.notifications.ReadFrom(make([]byte, 1))
		}
	}()
}

func mountClient(t *testing.T, mountpoint string, flags ...string) client {
	c := startClient(t, mountpoint, flags...)
	c.await(t, "READY=1")
	c.ignoreNotifications(t)
	return c
}

func (c client) stop(t *testing.T) {
	t.Helper()
	must(t, c.Process.Signal(syscall.SIGTERM))
	must(t, c.Wait())
}

// views makes a directory for one test, and returns its path through each of the two mounts.
func views(t *testing.T) (a, b string) {
	name := filepath.Base(t.Name())
	a, b = filepath.Join(mountA, name), filepath.Join(mountB, name)
	must(t, os.Mkdir(a, 0o755))
	return a, b
}
