package template

import (
	"html"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	gotemplate "text/template"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// systemdCommand is the format within an Exec line of a unit, the only place where "$" is special.
const systemdCommand Format = "systemd command"

// escaperName is the function that ends every pipeline that prints. It is added after parsing, so
// a template cannot call it.
const escaperName = "_escape"

var escapers = gotemplate.FuncMap{
	escaperName: func(format, source string, value any) (string, error) {
		text, err := escape(Format(format), value)
		if err != nil {
			return "", &escapeFailure{source: source, cause: err}
		}
		return text, nil
	},
}

// An escapeFailure ties a refusal to the pipeline as its author wrote it.
type escapeFailure struct {
	source string
	cause  error
}

func (e *escapeFailure) Error() string { return e.source + ": " + e.cause.Error() }

var (
	shellEscapes = strings.NewReplacer(`'`, `'\''`)
	phpEscapes   = strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	// A quote is doubled, not backslashed, so that no SQL mode lets a value end its string.
	sqlEscapes     = strings.NewReplacer(`\`, `\\`, `'`, `''`, "\n", `\n`, "\r", `\r`, "\x1a", `\Z`)
	iniEscapes     = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	systemdEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`)
	commandEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`, `$`, `$$`)

	safeWord = lazy.Regexp(`^[A-Za-z0-9_.,:/@+-]+$`)
)

// Spellings lists a secret and each form in which a template may write it, longest first, for
// hiding it in output.
func Spellings(secret string) []string {
	if secret == "" {
		return nil
	}
	all := []string{secret, percentEncode(secret), html.EscapeString(secret), strings.ReplaceAll(secret, "`", "``")}
	for _, escapes := range []*strings.Replacer{shellEscapes, phpEscapes, sqlEscapes, iniEscapes, systemdEscapes, commandEscapes} {
		all = append(all, escapes.Replace(secret))
	}
	slices.Sort(all)
	all = slices.Compact(all)
	slices.SortStableFunc(all, func(a, b string) int { return len(b) - len(a) })
	return all
}

func escape(f Format, value any) (string, error) {
	switch value := value.(type) {
	case bareWord:
		return string(value), nil
	case sqlName:
		if f != SQL {
			return "", refusal("identifier is for SQL templates only")
		}
		return "`" + strings.ReplaceAll(string(value), "`", "``") + "`", nil
	case []string:
		if f == Data {
			return strings.Join(value, "\n"), nil
		}
	}
	text, isText, err := scalar(value)
	if err != nil || !isText || f == Data {
		return text, err
	}
	return quote(f, text)
}

// scalar gives the text of a single value, and whether it is a string.
func scalar(value any) (text string, isText bool, err error) {
	switch value := value.(type) {
	case string:
		return value, true, nil
	case bareWord:
		return string(value), true, nil
	case bool:
		return strconv.FormatBool(value), false, nil
	case int:
		return strconv.Itoa(value), false, nil
	case int64:
		return strconv.FormatInt(value, 10), false, nil
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return "", false, refusal("the number is not finite")
		}
		return strconv.FormatFloat(value, 'f', -1, 64), false, nil
	case nil:
		return "", false, refusal("there is no such value")
	}
	return "", false, refusal("this is not a single value; name one of its fields, or use range or join")
}

// quote writes text as one literal of a language.
func quote(f Format, text string) (string, error) {
	if strings.Contains(text, "\x00") {
		return "", refusal("the value holds a NUL byte")
	}
	switch f {
	case Shell:
		if safeWord().MatchString(text) {
			return text, nil
		}
		return "'" + shellEscapes.Replace(text) + "'", nil
	case PHP:
		return "'" + phpEscapes.Replace(text) + "'", nil
	case SQL:
		return "'" + sqlEscapes.Replace(text) + "'", nil
	case URL:
		return percentEncode(text), nil
	case HTML:
		return html.EscapeString(text), nil
	case INI:
		return quoteSetting(text, iniEscapes)
	case Systemd:
		return quoteSetting(text, systemdEscapes)
	case systemdCommand:
		return quoteSetting(text, commandEscapes)
	case VCL:
		return quoteVCL(text)
	default:
		return requireSafeWord(text)
	}
}

func requireSafeWord(text string) (string, error) {
	if !safeWord().MatchString(text) {
		return "", refusal("the value must be one word of ASCII letters, digits and _ . , : / @ + -")
	}
	return text, nil
}

// quoteSetting serves the languages in which a setting is one line.
func quoteSetting(text string, escapes *strings.Replacer) (string, error) {
	if safeWord().MatchString(text) {
		return text, nil
	}
	if hasControl(text) {
		return "", refusal("the value holds a line break or another control character")
	}
	return `"` + escapes.Replace(text) + `"`, nil
}

// quoteVCL picks a kind of string that can hold the text, as VCL has no escapes.
func quoteVCL(text string) (string, error) {
	switch {
	case !strings.Contains(text, `"`) && !hasControl(text):
		return `"` + text + `"`, nil
	case !strings.Contains(text, `"}`):
		return `{"` + text + `"}`, nil
	}
	return "", refusal("the value holds a double quote followed by a closing brace, which would end a VCL string")
}

func percentEncode(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

func hasControl(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == 0x7f })
}
