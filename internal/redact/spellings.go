package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
)

// Shorter lines and encodings would match ordinary text, such as the "}" that ends a JSON key.
const shortestTelling = 6

var escapers = []*strings.Replacer{
	strings.NewReplacer(`'`, `'\''`),                                 // shell
	strings.NewReplacer(`'`, `''`),                                   // standard SQL
	strings.NewReplacer(`'`, `''`, `\`, `\\`),                        // SQL with backslash escapes
	strings.NewReplacer(`'`, `\'`, `\`, `\\`),                        // PHP, Python
	strings.NewReplacer(`'`, `\'`, `"`, `\"`, `\`, `\\`),             // SQL client libraries
	strings.NewReplacer(`"`, `\"`, `\`, `\\`, `$`, `\$`, "`", "\\`"), // shell, in double quotes
	strings.NewReplacer(`"`, `\"`, `\`, `\\`, `$`, `$$`, `%`, `%%`),  // systemd
}

// spellings lists the forms in which a secret is likely to turn up in a program's output.
func spellings(secret string) []string {
	forms := []string{secret, url.QueryEscape(secret), url.PathEscape(secret), unquoted(strconv.Quote(secret))}
	if quoted, err := json.Marshal(secret); err == nil {
		forms = append(forms, unquoted(string(quoted)))
	}
	for _, escaper := range escapers {
		forms = append(forms, escaper.Replace(secret))
	}
	if len(secret) >= shortestTelling {
		forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(secret)), hex.EncodeToString([]byte(secret)))
	}
	lines := strings.FieldsFunc(secret, func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines {
		if line = strings.TrimSpace(line); len(line) >= shortestTelling || (len(lines) == 1 && line != "") {
			forms = append(forms, line)
		}
	}
	return forms
}

func unquoted(quoted string) string {
	return quoted[1 : len(quoted)-1]
}
