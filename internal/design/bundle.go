package design

import "github.com/lipari-deploy/lipari/internal/diag"

// A Bundle is what comes with a design that was translated from another format. Its JSON is a
// stored format.
type Bundle struct {
	// Components holds the files of the design's own components, by COMPONENT/PATH.
	Components map[string][]byte `json:"components,omitempty"`
	// Archives holds the ZIP archives that settings name by their hexadecimal SHA-256.
	Archives map[string][]byte `json:"archives,omitempty"`
	// Notes say where the design differs from the original. Obstacles say what of the original
	// cannot be deployed; such a design can be planned and not run.
	Notes     diag.List `json:"notes,omitempty"`
	Obstacles diag.List `json:"obstacles,omitempty"`
	// Original is nil unless it has inputs and is at hand.
	Original *Original `json:"original,omitempty"`
}

// An Original is a file to translate.
type Original struct {
	// File is a path on this host, unless Data holds the content.
	File string `json:"file"`
	Data []byte `json:"data,omitempty"`
	// TypePath and RemoteImports say where else its types may come from.
	TypePath      []string `json:"type_path,omitempty"`
	RemoteImports bool     `json:"remote_imports,omitempty"`
}
