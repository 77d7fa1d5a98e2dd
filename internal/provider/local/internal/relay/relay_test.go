package relay

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
)

const (
	packageName = "/debian/pool/main/g/gcc/libstdc++6_1.2~rc1+b1_all.deb"
	packageBody = "!<arch>\npackage"
	releaseName = "/debian/dists/stable/InRelease"
	signed      = "-----BEGIN PGP SIGNED MESSAGE-----\n"
)

// A fixture is a relay in front of a mirror whose files and health a test sets.
type fixture struct {
	*testing.T
	relay  *Relay
	server *httptest.Server

	mutex  sync.Mutex
	files  map[string]string
	status int
	hits   int
}

func newFixture(t *testing.T) *fixture {
	if _, err := os.Stat(mirror.Helper); err != nil {
		t.Skip("needs apt")
	}
	t.Parallel()
	f := &fixture{T: t, files: map[string]string{packageName: packageBody, releaseName: signed + "1"}}
	f.server = httptest.NewServer(http.HandlerFunc(f.serveMirror))
	t.Cleanup(f.server.Close)
	f.relay = New(t.Context(), t.TempDir(), t.TempDir())
	f.use(f.server.URL)
	return f
}

func (f *fixture) use(url string, proxies ...string) {
	f.relay.Use(Upstream{Mirror: mirror.Mirror{Main: url + "/debian", Security: url + "/fixes"}, Proxies: proxies})
}

func (f *fixture) serveMirror(w http.ResponseWriter, request *http.Request) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.hits++
	body, found := f.files[request.URL.Path]
	switch {
	case f.status != 0:
		w.WriteHeader(f.status)
	case !found:
		http.NotFound(w, request)
	default:
		fmt.Fprint(w, body)
	}
}

func (f *fixture) publish(name, body string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.files[name] = body
}

func (f *fixture) fail(status int) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.status = status
}

func (f *fixture) expect(name string, status int, body string) {
	f.Helper()
	response := httptest.NewRecorder()
	f.relay.ServeHTTP(response, httptest.NewRequest(http.MethodGet, name, nil))
	if response.Code != status || status == http.StatusOK && response.Body.String() != body {
		f.Errorf("%s gave %d %q, want %d %q", name, response.Code, response.Body, status, body)
	}
}

func (f *fixture) expectHits(want int) {
	f.Helper()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.hits != want {
		f.Errorf("the mirror got %d requests, want %d", f.hits, want)
	}
}

// age makes the cached files whose names end in a suffix older.
func (f *fixture) age(suffix string, by time.Duration) {
	err := filepath.WalkDir(f.relay.cache, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, suffix) {
			return err
		}
		return os.Chtimes(path, time.Time{}, time.Now().Add(-by))
	})
	if err != nil {
		f.Fatal(err)
	}
}

func TestAPackageIsFetchedOnceForAllAndForEver(t *testing.T) {
	f := newFixture(t)
	var clients sync.WaitGroup
	for range 20 {
		clients.Go(func() { f.expect(packageName, 200, packageBody) })
	}
	clients.Wait()
	f.age("", 1000*time.Hour)
	f.expect(strings.NewReplacer("+", "%2b", "~", "%7e").Replace(packageName), 200, packageBody)
	f.expectHits(1)
}

func TestIndexesExpire(t *testing.T) {
	f := newFixture(t)
	f.expect(releaseName, 200, signed+"1")
	f.publish(releaseName, signed+"2")
	f.expect(releaseName, 200, signed+"1")
	f.age("", indexLifetime)
	f.expect(releaseName, 200, signed+"2")
}

func TestAnIndexIsNeverOlderThanItsRelease(t *testing.T) {
	const index = "/debian/dists/stable/main/Packages"
	f := newFixture(t)
	f.publish(index, "old")
	f.expect(index, 200, "old")
	f.age("Packages", time.Minute)
	f.publish(index, "new")
	f.expect(releaseName, 200, signed+"1")
	f.expect(index, 200, "new")
}

func TestStaleIndexesStandInForAFailingMirror(t *testing.T) {
	f := newFixture(t)
	f.expect(releaseName, 200, signed+"1")
	f.age("", 48*time.Hour)
	f.fail(http.StatusNotFound)
	f.expect(releaseName, 404, "")
	f.server.Close()
	f.expect(releaseName, 200, signed+"1")
}

func TestAFailureIsNotAnAbsence(t *testing.T) {
	f := newFixture(t)
	f.expect("/debian/pool/absent.deb", 404, "")
	for _, status := range []int{http.StatusForbidden, http.StatusInternalServerError} {
		f.fail(status)
		f.expect(packageName, 502, "")
	}
	f.fail(0)
	f.expect(packageName, 200, packageBody)
}

func TestALoginPageIsNotCached(t *testing.T) {
	f := newFixture(t)
	byHash := fmt.Sprintf("/debian/dists/stable/main/by-hash/SHA256/%x", sha256.Sum256([]byte("index")))
	for name, body := range map[string]string{packageName: packageBody, releaseName: signed, byHash: "index"} {
		f.publish(name, "<html>Please log in</html>")
		f.expect(name, 502, "")
		f.publish(name, body)
		f.expect(name, 200, body)
	}
}

func TestOnlyArchiveFilesAreServed(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{
		"/", "/debian/pool", "/debian/pool/main/", "/debian/README", "/other/pool/a.deb", "/debian/pool//a",
		"/debian/pool/../../a", "/debian/pool/%2e%2e/a", "/debian/pool/%252e%252e/a", "/debian/pool/a%3fb", "/debian/pool/a%0a", "/debian/pool/a%00",
	} {
		f.expect(name, 403, "")
	}
	response := httptest.NewRecorder()
	f.relay.ServeHTTP(response, httptest.NewRequest(http.MethodPost, packageName, nil))
	if response.Code != http.StatusMethodNotAllowed {
		t.Errorf("POST gave %d", response.Code)
	}
	f.expectHits(0)
	f.expect(packageName, 200, packageBody)
	f.expect("/debian/pool/main", 404, "")
}

func TestTheTwoArchivesAreKeptApart(t *testing.T) {
	f := newFixture(t)
	f.publish("/fixes/dists/stable/InRelease", signed+"fixes")
	f.expect(releaseName, 200, signed+"1")
	f.expect("/debian-security/dists/stable/InRelease", 200, signed+"fixes")
}

func TestTheUsersProxyIsUsed(t *testing.T) {
	f := newFixture(t)
	closed := httptest.NewServer(nil)
	closed.Close()
	f.use(closed.URL, "http_proxy="+f.server.URL)
	f.expect(packageName, 200, packageBody)
}

func TestErrorsHoldNoPassword(t *testing.T) {
	f := newFixture(t)
	f.fail(http.StatusForbidden)
	f.use(strings.Replace(f.server.URL, "://", "://user:hunter2@", 1))
	if _, err := f.relay.Fetch(t.Context(), packageName); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "403") {
		t.Errorf("want the status and no password, got %v", err)
	}
}
