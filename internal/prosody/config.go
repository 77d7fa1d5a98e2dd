package prosody

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"
	"text/template"
)

// The names within a server's folder. Those that Prosody uses are also in the two Lua files.
const (
	configFile     = "prosody.cfg.lua"
	logFile        = "prosody.log"
	dataFolder     = "data"
	pluginFolder   = "plugins"
	publicFolder   = "public"
	pinFolder      = "pins"
	evictionFolder = "evictions"
	holdersFile    = "holders.lock"
)

var (
	//go:embed prosody.cfg.lua.tmpl
	configTemplate string
	//go:embed mod_lipari.lua
	plugin []byte
)

func (s *Server) config(c settings) ([]byte, error) {
	parsed, err := template.New(configFile).Funcs(template.FuncMap{
		"lua":  luaString,
		"path": func(name string) string { return luaString(s.path(name)) },
	}).Parse(configTemplate)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = parsed.Execute(&text, struct {
		settings
		Machines, Assistant, Rooms, Uploads, WebURL string
		Interfaces                                  []string
	}{c, c.machines(), c.assistant(), c.rooms(), c.uploads(), "https://" + join(c.host(), c.WebPort) + "/", c.interfaces()})
	return text.Bytes(), err
}

// luaString returns a literal that holds any bytes.
func luaString(text string) string {
	var literal strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&literal, `\%03d`, b)
		} else {
			literal.WriteByte(b)
		}
	}
	return `"` + literal.String() + `"`
}
