package template

import "path"

// A Format is the language of a template's text. It decides how values are written.
type Format string

// The formats. In all but Data, a value becomes one whole literal of the language.
const (
	Data    Format = "data"    // not a language: a value as it is, a list one item a line
	Plain   Format = "plain"   // a language with no quoting that Lipari knows: safe words only
	Shell   Format = "shell"   // POSIX sh
	SQL     Format = "sql"     // the MySQL dialect
	PHP     Format = "php"     // PHP code
	URL     Format = "url"     // one part of a URL
	INI     Format = "ini"     // option files with double quotes and backslash escapes
	Systemd Format = "systemd" // unit files
	VCL     Format = "vcl"     // the configuration language of HTTP caches
	HTML    Format = "html"    // text or a quoted attribute, in HTML or XML
)

// Formats lists every format.
func Formats() []Format {
	return []Format{Data, Plain, Shell, SQL, PHP, URL, INI, Systemd, VCL, HTML}
}

// FormatFor tells a template's format from the name of its file.
func FormatFor(fileName string) Format {
	switch path.Ext(fileName) {
	case ".sh":
		return Shell
	case ".sql":
		return SQL
	case ".php":
		return PHP
	case ".ini", ".cnf":
		return INI
	case ".service", ".mount", ".timer", ".socket":
		return Systemd
	case ".vcl":
		return VCL
	case ".html", ".xml":
		return HTML
	}
	return Plain
}
