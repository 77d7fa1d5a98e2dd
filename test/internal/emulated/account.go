//go:build linux

// Package emulated gives a sealed suite an AWS account for managed components: moto, which checks
// requests closely and runs no code, or kumo, which delivers events to the code that was uploaded.
package emulated

import (
	"bufio"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/lipari-deploy/lipari/test/internal/faults"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

// The namespace is the suite's own, so the ports are free. Kumo calls itself at the first.
const (
	port     = "4566"
	motoHost = "127.0.0.1:4567"
	// Endpoint is where lipari, functions and guests reach the account.
	Endpoint = "http://" + rig.AdminAddress + ":" + port
	Region   = "eu-west-1"
)

// An Account lasts until its test ends.
type Account struct {
	// Config leads past the faults.
	Config sdk.Config
	Proxy  *faults.Proxy
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, command *exec.Cmd) {
	t.Helper()
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := command.Start(); err != nil {
		t.Fatalf("%v; scripts/test-clouds.sh installs and builds what the suite needs", err)
	}
	t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
}

// Await fails the test unless the condition comes to hold.
func Await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func startMoto(t *testing.T) http.Handler {
	host, motoPort, _ := net.SplitHostPort(motoHost)
	start(t, exec.Command(filepath.Join(os.Getenv("LIPARI_CACHE"), "moto", "bin", "moto_server"), "-H", host, "-p", motoPort))
	Await(t, "moto", func() bool {
		response, err := http.Post("http://"+motoHost+"/moto-api/config", "application/json", strings.NewReader(`{"lambda":{"use_docker":false}}`))
		return err == nil && response.Body.Close() == nil
	})
	gaps := &motoGaps{authorizers: map[string][]string{}}
	return faults.New(faults.Options{Upstream: "http://" + motoHost, Hook: gaps.fill})
}

func startKumo(t *testing.T) http.Handler {
	command := exec.Command(filepath.Join(os.Getenv("LIPARI_PROGRAMS"), "kumo"))
	command.Env = append(os.Environ(), "AWS_DEFAULT_REGION="+Region)
	_, err := command.StdinPipe()
	must(t, err)
	output, err := command.StdoutPipe()
	must(t, err)
	start(t, command)
	line, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	address, err := url.Parse(strings.TrimSpace(line))
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	return proxy
}

var signedFor = regexp.MustCompile(`/([\w-]+)/aws4_request`)

// Service is the one that a request is signed for, or "".
func Service(header http.Header) string {
	if match := signedFor.FindStringSubmatch(header.Get("Authorization")); match != nil {
		return match[1]
	}
	return ""
}

// OnMoto returns an empty account, behind a proxy with these faults.
func OnMoto(t *testing.T, options faults.Options) *Account {
	t.Helper()
	return serve(t, startMoto(t), options)
}

// OnKumo returns an empty account that runs each function that is made in it. Kumo lacks the
// policies of users and much of EC2, so moto stands in for the services that send no events.
func OnKumo(t *testing.T) *Account {
	t.Helper()
	moto, kumo := startMoto(t), startKumo(t)
	functions := &runtime{t: t}
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if slices.Contains([]string{"iam", "sts", "ec2", "logs"}, Service(r.Header)) {
			moto.ServeHTTP(w, r)
		} else {
			kumo.ServeHTTP(w, r)
		}
	}), faults.Options{Hook: func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		if Service(request.Header) == "apigateway" {
			return withKumosIssuer(request, forward)
		}
		reply := forward(request)
		functions.notice(request, reply)
		return reply
	}})
}

// withKumosIssuer has an authorizer expect the issuer that kumo writes into its tokens, which is
// its own address and not that of Cognito.
func withKumosIssuer(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
	const cognitos, kumos = `"issuer":"https://cognito-idp.` + Region + `.amazonaws.com/`, `"issuer":"` + Endpoint + "/"
	request.Body = []byte(strings.ReplaceAll(string(request.Body), cognitos, kumos))
	reply := forward(request)
	reply.Body = []byte(strings.ReplaceAll(string(reply.Body), kumos, cognitos))
	return reply
}

func serve(t *testing.T, emulator http.Handler, options faults.Options) *Account {
	direct := httptest.NewServer(emulator)
	options.Upstream = direct.URL
	a := &Account{Proxy: faults.New(options), Config: sdk.Config{
		Region: Region, BaseEndpoint: &direct.URL, Credentials: credentials.NewStaticCredentialsProvider("testing", "testing", ""),
		HTTPClient: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
	}}
	front := &http.Server{Handler: a.Proxy, ReadHeaderTimeout: time.Minute}
	for _, host := range []string{"127.0.0.1", rig.AdminAddress} {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
		must(t, err)
		go func() { _ = front.Serve(listener) }()
	}
	t.Cleanup(func() { _, _ = front.Close(), direct.Config.Close() })
	t.Setenv("AWS_ENDPOINT_URL", Endpoint)
	return a
}
