package chat

import (
	"strings"
	"unicode"
)

var straighten = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "‘", "'", "’", "'")

const quotes = `"'“”„«»‘’`

// wordsOf splits a message into words, without the case, quotes and punctuation that phones add.
func wordsOf(message string) []string {
	var words []string
	for word := range strings.FieldsSeq(strings.ToLower(message)) {
		if word = strings.Trim(word, quotes+"`.,!?。…\u200b\ufeff"); word != "" {
			words = append(words, word)
		}
	}
	return words
}

// valueOf returns a message as a value. It loses a final full stop, unless that is inside quotes.
func valueOf(message string) (value string, quoted bool) {
	value = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(message), "."))
	letters := []rune(value)
	if len(letters) < 2 {
		return value, false
	}
	opening, closing := straighten.Replace(string(letters[0])), straighten.Replace(string(letters[len(letters)-1]))
	if opening == closing && strings.Contains(quotes, opening) {
		return string(letters[1 : len(letters)-1]), true
	}
	return value, false
}

// after returns a message as it was typed, from after its first few words.
func after(message string, words int) string {
	for range words {
		message = strings.TrimLeftFunc(strings.TrimSpace(message), func(r rune) bool { return !unicode.IsSpace(r) })
	}
	return message
}

// listOf reads "1 3" and "1 and 3" as "1,3", and leaves labels of several words whole.
func listOf(value string) string {
	value = strings.ReplaceAll(value, " and ", ",")
	if strings.ContainsFunc(value, unicode.IsLetter) {
		return value
	}
	return strings.Join(strings.Fields(value), ",")
}
