package api

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

const (
	prefix = "/api/v1"
	blog   = "# mine\nversion: 1\nname: blog\ntarget: simulated\nservices:\n  wordpress:\n    set: {title: Tom & <Jerry>}\n"
)

func init() {
	for _, kind := range []string{yamlType, streamType, "image/svg+xml", "text/vnd.graphviz"} {
		openapi3filter.RegisterBodyDecoder(kind, openapi3filter.PlainBodyDecoder)
	}
}

// A rig is the API on a real server, with a client that holds every exchange against openapi.yaml.
type rig struct {
	*testing.T
	echo      *echo.Echo
	url       string
	described *openapi3.T
	router    routers.Router
}

func newRig(t *testing.T) *rig {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "OS_") || strings.HasPrefix(name, "XDG_") {
			t.Setenv(name, "") // which restores it afterwards
			_ = os.Unsetenv(name)
		}
	}
	for _, name := range []string{"HOME", "LIPARI_HOME", "LIPARI_CACHE"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	if os.Getenv("LIPARI_SIMULATED_PACE") == "" {
		t.Setenv("LIPARI_SIMULATED_PACE", "0")
	}
	r := &rig{T: t, echo: echo.New()}
	a, err := assistant.Open(t.Context(), assistant.Options{})
	r.check(err)
	Register(r.echo.Group(prefix), a)
	server := httptest.NewServer(r.echo)
	t.Cleanup(func() { server.Close(); r.check(a.Close()) })
	r.url = server.URL
	r.described, err = openapi3.NewLoader().LoadFromData(description)
	r.check(err)
	r.router, err = legacy.NewRouter(r.described) // which validates it
	r.check(err)
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// send makes a request such as "GET /catalog", and returns the body of a reply with the wanted status.
func (r *rig) send(want int, line, body string, headers ...string) string {
	r.Helper()
	method, path, _ := strings.Cut(line, " ")
	build := func(host string) *http.Request {
		request, err := http.NewRequestWithContext(r.Context(), method, host+prefix+path, strings.NewReader(body))
		r.check(err)
		request.Header.Set("Content-Type", yamlType)
		if strings.HasPrefix(body, "{") {
			request.Header.Set("Content-Type", echo.MIMEApplicationJSON)
		}
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			request.Header.Set(name, value)
		}
		return request
	}
	response, err := http.DefaultClient.Do(build(r.url))
	r.check(err)
	defer response.Body.Close()
	got, err := io.ReadAll(response.Body)
	r.check(err)
	if response.StatusCode != want {
		r.Fatalf("%s: status %d, want %d\n%s", line, response.StatusCode, want, got)
	}
	r.validate(build(""), response, got)
	return string(got)
}

func (r *rig) validate(request *http.Request, response *http.Response, body []byte) {
	r.Helper()
	succeeded := response.StatusCode < http.StatusBadRequest
	route, parameters, err := r.router.FindRoute(request)
	if err != nil && !succeeded {
		return
	}
	r.check(err)
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}}
	if succeeded {
		r.check(openapi3filter.ValidateRequest(r.Context(), input))
	}
	r.check(openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)),
	}))
}

func call[T any](r *rig, want int, line, body string) (value T) {
	r.Helper()
	r.check(json.Unmarshal([]byte(r.send(want, line, body)), &value))
	return value
}

func encode[T any](r *rig, value T) string {
	data, err := json.Marshal(value)
	r.check(err)
	return string(data)
}

func (r *rig) refused(want int, line, body, reason string) {
	r.Helper()
	if got := call[wire.ErrorReply](r, want, line, body).Error; !strings.Contains(got.Code+": "+got.Message, reason) {
		r.Errorf("%s: got %+v, want %q", line, got, reason)
	}
}

func (r *rig) contains(text, part string) {
	r.Helper()
	if !strings.Contains(text, part) {
		r.Errorf("%q is not in:\n%s", part, text)
	}
}

func (r *rig) review(design string) wire.RunRequest {
	r.Helper()
	return wire.RunRequest{PlanRequest: wire.PlanRequest{Design: design}, Reviewed: call[report.Plan](r, 200, "POST /plan", design).Fingerprint}
}

func (r *rig) start(request wire.RunRequest) report.Run {
	r.Helper()
	return call[report.Run](r, 202, "POST /runs", encode(r, request))
}

func pathOf(run report.Run) string { return "/runs/" + strconv.FormatInt(run.ID, 10) }

// watch reads a run's stream to its end, which must be in the wanted state.
func (r *rig) watch(run report.Run, want string, headers ...string) (events []report.Event) {
	r.Helper()
	var id string
	for line := range strings.Lines(r.send(200, "GET "+pathOf(run)+"/events", "", append(headers, "Accept: "+streamType)...)) {
		switch name, value, _ := strings.Cut(strings.TrimSpace(line), ": "); name {
		case "id":
			id = value
		case "data":
			var e report.Event
			r.check(json.Unmarshal([]byte(value), &e))
			if id != strconv.FormatInt(e.Seq, 10) {
				r.Fatalf("event %d has the id %q", e.Seq, id)
			}
			events = append(events, e)
		}
	}
	if last := events[len(events)-1]; last.Kind != report.RunEnded || last.State != want {
		r.Fatalf("the stream ended with %+v, want a run that is %s", last, want)
	}
	return events
}
