// Package aeolusexport words a layout, and the problem that it answers, in the files of the Aeolus tools.
package aeolusexport

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

// A File is one of an export's.
type File struct {
	Name    string
	Content []byte
}

// Inexpressible names what a design has and the files cannot say.
type Inexpressible struct{ Things []string }

func (e *Inexpressible) Error() string {
	return "cannot export: the Aeolus files cannot express " + strings.Join(e.Things, "; nor ")
}

type exporter struct {
	*placement.Layout
	services []*topology.Service
	kinds    []*kind
	refused  []string
}

// Files returns the universe, the specification, the machines on offer and the final configuration.
// They hold no value of any variable.
func Files(layout *placement.Layout, offers []placement.Offer) ([]File, error) {
	e := &exporter{Layout: layout, services: layout.Topology.Services}
	e.addKinds(offers)
	universe, specification := e.universe(), e.specification()
	if len(e.refused) > 0 {
		return nil, &Inexpressible{e.refused}
	}
	u, err := indented(universe)
	if err != nil {
		return nil, err
	}
	machines, err := indented(e.onOffer())
	if err != nil {
		return nil, err
	}
	final, err := indented(e.final())
	return []File{{"universe.json", u}, {"specification.spec", []byte(specification)}, {"machines.json", machines}, {"configuration.json", final}}, err
}

func indented[T *zephyrus.Universe | *zephyrus.Configuration](document T) ([]byte, error) {
	data, err := json.MarshalIndent(document, "", "  ")
	return append(data, '\n'), err
}

func (e *exporter) refuse(format string, args ...any) {
	e.refused = append(e.refused, fmt.Sprintf(format, args...))
}
