package protocol

import (
	"crypto/ed25519"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"
)

func goodRequest(t *testing.T) Request {
	key, err := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if err != nil {
		t.Fatal(err)
	}
	return Request{Version: Version, Verb: Boot, Machine: "web-1", Order: Order{
		Size: "small", System: "debian-12", Features: Features, AuthorizedKey: string(ssh.MarshalAuthorizedKey(key)),
		Mirror: "http://a.test/debian", Proxies: []string{"no_proxy=a.test"},
	}}
}

func TestBadRequestsAreRefusedWithTheirCause(t *testing.T) {
	if err := goodRequest(t).Check(); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		cause string
		spoil func(*Request)
	}{
		{"another version", func(r *Request) { r.Version++ }},
		{"not a request", func(r *Request) { r.Verb = "format" }},
		{"machine name", func(r *Request) { r.Machine = "" }},
		{"machine name", func(r *Request) { r.Machine = "-x" }},
		{"machine name", func(r *Request) { r.Machine = "a\n" }},
		{"machine name", func(r *Request) { r.Machine = strings.Repeat("a", 64) }},
		{"machine name", func(r *Request) { r.Verb, r.Machine = Destroy, "../other" }},
		{"machine name", func(r *Request) { r.Verb, r.Port, r.Machine = Dial, 22, "a/b" }},
		{"not a port", func(r *Request) { r.Verb, r.Port = Expose, 65536 }},
		{"not a port", func(r *Request) { r.Verb = Dial }},
		{"small, medium", func(r *Request) { r.Order.Size = "tiny" }},
		{"use debian-12", func(r *Request) { r.Order.System = "plan9" }},
		{"no feature", func(r *Request) { r.Order.Features = []string{"gpu"} }},
		{"proxy variable", func(r *Request) { r.Order.Proxies = []string{"PATH=/tmp"} }},
		{"http or https", func(r *Request) { r.Order.Mirror = "file:///" }},
		{"public SSH key", func(r *Request) { r.Order.AuthorizedKey = "" }},
		{"single line", func(r *Request) { r.Order.AuthorizedKey += r.Order.AuthorizedKey }},
	} {
		request := goodRequest(t)
		test.spoil(&request)
		if err := request.Check(); err == nil || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("%+v gave %v, want %q", request, err, test.cause)
		}
	}
}

func TestAnyVersionCanRelease(t *testing.T) {
	if err := (Request{Version: Version + 1, Verb: Release}).Check(); err != nil {
		t.Error(err)
	}
}

func TestADamagedRecordIsNamedAndHidesNoOther(t *testing.T) {
	folder := Folder(t.TempDir())
	good := Record{Name: "good", Address: "10.88.0.11", Endpoints: map[int]int{80: 20080}}
	err := errors.Join(os.Mkdir(folder.Records(), 0o700), folder.WriteRecord(good), os.WriteFile(folder.recordPath("bad"), []byte("{"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	records, err := folder.ReadRecords()
	if !reflect.DeepEqual(records, []Record{good}) || err == nil || !strings.Contains(err.Error(), "bad.json") {
		t.Errorf("got %+v, %v", records, err)
	}
}

func TestCallsCrossASocketWithALongPath(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	folder := Folder(filepath.Join(t.TempDir(), strings.Repeat("long", 50)))
	if err := os.Mkdir(string(folder), 0o700); err != nil {
		t.Fatal(err)
	}
	listener, err := folder.Listen(os.Geteuid())
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		conn, err := listener.AcceptUnix()
		if err != nil {
			return
		}
		defer conn.Close()
		request, _, _ := Receive[Request](conn)
		_ = Send(conn, Reply{Waiting: request.Machine}, nil)
		_ = Send(conn, Reply{Error: "refused", Errno: int(syscall.ECONNREFUSED)}, nil)
	}()
	var heard string
	_, err = folder.Call(t.Context(), goodRequest(t), func(cause string) { heard = cause })
	if heard != "web-1" || !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("heard %q and got %v", heard, err)
	}
	listener.Close()
	if _, err := folder.Call(t.Context(), Request{Verb: Ping}, nil); !errors.Is(err, ErrNoSupervisor) {
		t.Errorf("a dead socket gave %v", err)
	}
}
