package fleet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lipari-deploy/lipari/internal/durable"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

// A record is written before a machine's account is made, and removed after the account is.
type record struct {
	Account    xmpp.JID `json:"account"`
	Controller xmpp.JID `json:"controller"`
	// Nonce tells this machine's token from that of an earlier one of the same name.
	Nonce string `json:"nonce"`
	// Issued says that the account was made, so the token may have been given out.
	Issued bool `json:"issued"`
}

func (f *Fleet) folder() string { return filepath.Join(f.Home, "agents", f.Deployment) }

func (f *Fleet) recordPath(machine string) string { return filepath.Join(f.folder(), machine+".json") }

// check refuses a server other than the one that a machine was enrolled on.
func (f *Fleet) check(r record, s server) error {
	if now := s.controller().JID; now != r.Controller {
		return fmt.Errorf("the deployment's agents obey %s, but the settings now give %s; restore %s, or the variables %s*",
			r.Controller, now, filepath.Join(f.Home, settingsFile), variablePrefix)
	}
	return nil
}

func (f *Fleet) readRecord(machine string) (r record, err error) {
	data, err := os.ReadFile(f.recordPath(machine))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}

func (f *Fleet) writeRecord(machine string, r record) error {
	data, err := json.Marshal(r)
	if err := cmp.Or(err, os.MkdirAll(f.folder(), 0o700)); err != nil {
		return err
	}
	return durable.Write(f.recordPath(machine), bytes.NewReader(data))
}

// enrolled names the machines that have a record.
func (f *Fleet) enrolled() (machines []string, err error) {
	entries, err := os.ReadDir(f.folder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, isRecord := strings.CutSuffix(entry.Name(), ".json"); isRecord {
			machines = append(machines, name)
		}
	}
	return machines, err
}
