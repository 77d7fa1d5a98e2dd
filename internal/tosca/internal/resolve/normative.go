package resolve

import (
	_ "embed" // for normative.yaml
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/lipari-deploy/lipari/internal/tosca/internal/source"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

//go:embed normative.yaml
var normativeText []byte

const normativeName = model.BuiltIn + "normative types"

var normativeTree = sync.OnceValue(func() value {
	root, err := model.ReadYAML(normativeName, normativeText)
	if err != nil {
		panic(err)
	}
	return root
})

// simpleProfiles are the names under which TOSCA 2.0 imports the normative types of 1.3.
var simpleProfiles = []string{"org.oasis-open.simple:2.0", "org.oasis-open.tosca.simple:2.0"}

// formerNames are those of TOSCA 1.0 and 1.1.
var formerNames = map[string]string{
	"tosca.nodes.Storage.BlockStorage":  "tosca.nodes.BlockStorage",
	"tosca.nodes.Storage.ObjectStorage": "tosca.nodes.ObjectStorage",
}

// loadNormative gives each normative type its short names too: tosca.nodes.network.Port is also
// network.Port and Port, and each of those after "tosca:".
func (r *resolver) loadNormative() {
	r.normative = r.newUnit(source.InMemory(normativeName, nil), normativeTree())
	for _, t := range r.normative.types {
		parts := strings.Split(t.Name, ".")[2:]
		names := []string{strings.Join(parts, ".")}
		for len(parts) > 1 && (unicode.IsLower(rune(parts[0][0])) || parts[0] == "Storage" || parts[0] == "Implementation") {
			parts = parts[1:]
			names = append(names, strings.Join(parts, "."))
		}
		for _, name := range slices.Clone(names) {
			names = append(names, "tosca:"+name)
		}
		if former := formerNames[t.Name]; former != "" {
			names = append(names, former)
		}
		for _, name := range names {
			r.normative.own[typeName{t.kind, name}] = t
		}
	}
}

var scalarUnits = map[string]*model.Units{
	"scalar-unit.size": {AnyCase: true, Factors: map[string]float64{
		"B": 1, "kB": 1e3, "KiB": 1 << 10, "MB": 1e6, "MiB": 1 << 20, "GB": 1e9, "GiB": 1 << 30, "TB": 1e12, "TiB": 1 << 40}},
	"scalar-unit.time": {AnyCase: true, Factors: map[string]float64{
		"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}},
	"scalar-unit.frequency": {AnyCase: true, Factors: map[string]float64{"Hz": 1, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9}},
	"scalar-unit.bitrate": {Factors: map[string]float64{
		"bps": 1, "Kbps": 1e3, "Kibps": 1 << 10, "Mbps": 1e6, "Mibps": 1 << 20, "Gbps": 1e9, "Gibps": 1 << 30, "Tbps": 1e12, "Tibps": 1 << 40,
		"Bps": 8, "KBps": 8e3, "KiBps": 8 << 10, "MBps": 8e6, "MiBps": 8 << 20, "GBps": 8e9, "GiBps": 8 << 30, "TBps": 8e12, "TiBps": 8 << 40}},
}

var primitives = grammar{
	both:   words("string integer float boolean timestamp version list map"),
	simple: words("null range scalar-unit.size scalar-unit.time scalar-unit.frequency scalar-unit.bitrate"),
	two:    words("nil bytes scalar"),
}

// primitive returns the built-in data type of that name, or nil.
func (u *unit) primitive(name string) *typeDef {
	if !primitives.allows(u, name) {
		return nil
	}
	t := u.primitives[name]
	if t == nil {
		t = &typeDef{Type: &model.Type{Name: name}, kind: dataKind, stage: defined}
		t.schema = &model.Schema{Base: name, Type: t.Type, Units: scalarUnits[name]}
		if t.schema.Units != nil {
			t.schema.Base = "scalar"
		} else if name == "null" {
			t.schema.Base = "nil"
		}
		u.primitives[name] = t
	}
	return t
}
