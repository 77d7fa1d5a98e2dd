package intake

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// A verdict says what becomes of a statement of a dump.
type verdict int

const (
	refused verdict = iota
	dropped
	// A setting belongs to the session, and so to no database.
	setting
	// chooses is USE.
	chooses
	creates
	// changes fills, alters or drops a table.
	changes
	// A program is a view, a trigger, a routine or an event.
	program
	begins
	commits
)

const (
	name      = "(?:`(?:[^`]|``)+`|[\\w$\\x{80}-\\x{10ffff}]+)"
	userPart  = "(?:`(?:[^`]|``)*`|'[^']*'|\"[^\"]*\"|[\\w.%$-]+)"
	literal   = "'(?:[^'\\\\]|\\\\.)*'|\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`"
	guard     = `(?:(?:/\*!\d*\s*)?IF\s+(?:NOT\s+)?EXISTS\s*(?:\*/)?\s*)?`
	qualified = `(?:(` + name + `)\s*\.\s*)?(` + name + `)`
	// headLength is as much of a statement as it takes to tell what it is.
	headLength = 600
)

type patterns struct {
	wrapper, use, table, program, dropped, foreignSetting, setting, begin, commit, outside, versioned *regexp.Regexp
}

func compile() *patterns {
	p := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?is)` + pattern) }
	return &patterns{
		wrapper: p(`^/\*M?!\d*\s*`),
		use:     p(`^USE\s*(` + name + `)`),
		table: p(`^(?:(CREATE)\s+(?:OR\s+REPLACE\s+)?TABLE|(INSERT|REPLACE)(?:\s+(?:DELAYED|IGNORE|LOW_PRIORITY))*\s+INTO|ALTER\s+TABLE|TRUNCATE(?:\s+TABLE)?|` +
			`DROP\s+(?:TABLE|VIEW|TRIGGER|PROCEDURE|FUNCTION|EVENT))\s*` + guard + qualified),
		program: p(`^(CREATE\s+(?:OR\s+REPLACE\s+)?(?:ALGORITHM\s*=\s*\w+\s+)?)(?:DEFINER\s*=\s*(?:CURRENT_USER(?:\(\))?|` + userPart + `(?:@` + userPart + `)?)\s*)?` +
			`((?:SQL\s+SECURITY\s+\w+\s+)?(?:VIEW|TRIGGER|PROCEDURE|FUNCTION|EVENT)\b)`),
		dropped:        p(`^(?:(?:CREATE|DROP|ALTER)\s+(?:DATABASE|SCHEMA)|(?:UN)?LOCK\s+TABLES?|FLUSH|CHANGE\s+(?:MASTER|REPLICATION)|(?:START|STOP)\s+(?:SLAVE|REPLICA))\b`),
		foreignSetting: p(`^SET\b.*(?:\bGLOBAL\b|\bPERSIST|SQL_LOG_BIN|AUTOCOMMIT|INFORMATION_SCHEMA_STATS|SQL_REQUIRE_PRIMARY_KEY|ROCKSDB)`),
		setting:        p(`^SET\s+(?:@|NAMES\b|CHARACTER\s+SET\b|(?:SESSION\s+)?(?:SQL_MODE|SQL_NOTES|TIME_ZONE|\w+_CHECKS|CHARACTER_SET_\w+|COLLATION_\w+|NOTE_VERBOSITY)\b)`),
		begin:          p(`^(?:START\s+TRANSACTION|BEGIN)\b`),
		commit:         p(`^COMMIT\b`),
		outside: p(literal + `|\butf8mb4_(?:\w+_)?(?:0900|uca1400)_\w+|\butf8mb3_uca1400_\w+|\b(?:ENGINE|TYPE)\s*=\s*(?:MyISAM|Aria)\b|` +
			`\b(?:ROW_FORMAT\s*=\s*(?:FIXED|PAGE|COMPACT)|(?:PAGE_CHECKSUM|TRANSACTIONAL)\s*=\s*\d)\b`),
		versioned: p(literal + `|/\*M?!\d*|\*/`),
	}
}

// A reading is what a statement does, and to what.
type reading struct {
	verdict         verdict
	database, table string
	// text is the statement in a form that any MariaDB takes, whatever its database is called.
	text []byte
}

func (p *patterns) read(text []byte) reading {
	skip := len(p.wrapper.Find(text[:min(len(text), 20)]))
	head := text[skip:min(len(text), headLength)]
	if at := p.table.FindSubmatchIndex(head); at != nil {
		r := reading{verdict: changes, table: unquote(head[at[8]:at[9]]), text: text}
		if at[6] >= 0 {
			r.database = unquote(head[at[6]:at[7]])
			r.text = slices.Delete(text, skip+at[6], skip+at[8])
		}
		if at[2] >= 0 {
			r.verdict = creates
		}
		if at[4] < 0 {
			r.text = p.portable(r.text)
		}
		return r
	}
	switch use := p.use.FindSubmatch(head); {
	case use != nil:
		return reading{verdict: chooses, database: unquote(use[1])}
	case p.dropped.Match(head) || p.foreignSetting.Match(head):
		return reading{verdict: dropped}
	case p.setting.Match(head):
		return reading{verdict: setting, text: p.portable(text)}
	case p.begin.Match(head):
		return reading{verdict: begins}
	case p.commit.Match(head):
		return reading{verdict: commits}
	}
	return p.readProgram(text)
}

// readProgram gives a program a definer in the one spelling that the loader replaces with the
// database's owner. With none, it would run as the server's administrator.
func (p *patterns) readProgram(text []byte) reading {
	plain := bytes.TrimSpace(p.versioned.ReplaceAllFunc(text, func(found []byte) []byte {
		if found[0] == '/' || found[0] == '*' {
			return []byte(" ")
		}
		return found
	}))
	at := p.program.FindSubmatchIndex(plain)
	if at == nil {
		return reading{verdict: refused, text: plain}
	}
	return reading{verdict: program, text: p.portable(bytes.Join([][]byte{plain[:at[3]], []byte("\n/*!50013 DEFINER=`owner`@`host` */ "), plain[at[4]:]}, nil))}
}

// portable replaces the collations that only some servers have, and the engines that a cluster
// does not replicate.
func (p *patterns) portable(text []byte) []byte {
	return p.outside.ReplaceAllFunc(text, func(found []byte) []byte {
		switch word := strings.ToLower(string(found)); {
		case !isLetter(found[0]):
			return found
		case strings.HasPrefix(word, "utf8") && strings.HasSuffix(word, "_ci"):
			return []byte(word[:len("utf8mb4")] + "_unicode_520_ci")
		case strings.HasPrefix(word, "utf8"):
			return []byte(word[:len("utf8mb4")] + "_bin")
		case strings.HasPrefix(word, "engine") || strings.HasPrefix(word, "type"):
			return []byte("ENGINE=InnoDB")
		}
		return nil
	})
}

func unquote(word []byte) string {
	if word[0] != '`' {
		return string(word)
	}
	return strings.ReplaceAll(string(word[1:len(word)-1]), "``", "`")
}
