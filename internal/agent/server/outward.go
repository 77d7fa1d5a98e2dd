package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
	"github.com/lipari-deploy/lipari/internal/durable"
	"github.com/lipari-deploy/lipari/internal/xmpplink"
)

const (
	enrolmentFile, credentialFile = "enrolment.json", "credential"
	exchangePause                 = 2 * time.Second
)

// serveOutward connects to the XMPP server in the folder's enrolment, and answers until it is told to stop.
func serveOutward(s *server, folder string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return fmt.Errorf("cannot read the agent's own program: %w", err)
	}
	responder := xmpplink.Responder{Build: wire.Hash(program), Handle: s.handle, Report: newReporter()}
	if responder.Password, err = credential(filepath.Join(folder, credentialFile)); err != nil {
		return fmt.Errorf("cannot keep the machine's credential: %w", err)
	}
	if responder.Enrolment, err = enrol(ctx, filepath.Join(folder, enrolmentFile), responder.Password, responder.Report); err != nil {
		return fmt.Errorf("cannot enrol the machine: %w", err)
	}
	return responder.Run(ctx)
}

// credential returns the machine's password, which is on disk before any server hears of it.
func credential(path string) (string, error) {
	stored, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(stored)), err
	}
	password := rand.Text()
	return password, durable.Write(path, strings.NewReader(password))
}

// enrol returns an enrolment whose token has been exchanged for the password, and erased.
func enrol(ctx context.Context, path, password string, report func(error)) (xmpplink.Enrolment, error) {
	var enrolment xmpplink.Enrolment
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &enrolment)
	}
	if err == nil && (enrolment.Machine == "" || enrolment.Controller == "") {
		err = fmt.Errorf("%s must name the machine and its controller", path)
	}
	if err != nil || enrolment.Token == "" {
		return enrolment, err
	}
	for {
		if err = enrolment.Exchange(ctx, password); err == nil {
			break
		}
		report(err)
		select {
		case <-ctx.Done():
			return enrolment, err
		case <-time.After(exchangePause):
		}
	}
	enrolment.Token = ""
	if data, err = json.Marshal(enrolment); err != nil {
		return enrolment, err
	}
	return enrolment, durable.Write(path, bytes.NewReader(data))
}

// newReporter logs changes only, so that a server which is away for weeks does not fill the log.
func newReporter() func(error) {
	var mutex sync.Mutex
	var last string
	return func(err error) {
		news := "connected"
		if err != nil {
			news = "not connected: " + err.Error()
		}
		mutex.Lock()
		defer mutex.Unlock()
		if news != last {
			last = news
			log.Print(news)
		}
	}
}
