package yamlfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/lipari-deploy/lipari/internal/diag"
)

const saveAsUTF8 = "save the file as UTF-8"

// Decode turns a text file into UTF-8 with LF line ends and no byte order mark. It reads UTF-8 and
// UTF-16. Older encodings cannot be told apart, so it refuses them rather than guess at a letter.
func Decode(name string, data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return nil, diag.Error(diag.Position{File: name}, "the file is saved as UTF-32", saveAsUTF8)
	}
	if order := utf16Order(data); order != nil {
		var ok bool
		if data, ok = fromUTF16(data, order); !ok {
			return nil, diag.Error(diag.Position{File: name}, "the file is damaged UTF-16, or is not text", saveAsUTF8)
		}
	}
	data = bytes.TrimLeft(data, "\ufeff")
	for _, end := range []string{"\r\r\n", "\r\n", "\r"} {
		data = bytes.ReplaceAll(data, []byte(end), []byte("\n"))
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, diag.Error(diag.Position{File: name}, "the file is not text", "check that it is the right file, and "+saveAsUTF8)
	}
	if !utf8.Valid(data) {
		return nil, diag.Error(locate(name, data, bytes.IndexRune(data, utf8.RuneError)),
			"this character is not UTF-8, but Windows-1252 or another old encoding", saveAsUTF8)
	}
	return data, nil
}

// utf16Order recognises UTF-16 by its mark, or by the zero bytes that Latin letters have in it.
func utf16Order(data []byte) binary.ByteOrder {
	var zeros [2]int
	for i, b := range data[:min(len(data), 1024)] {
		if b == 0 {
			zeros[i%2]++
		}
	}
	enough := min(len(data), 1024) / 8
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")), zeros[0] > max(zeros[1], enough):
		return binary.BigEndian
	case zeros[1] > max(zeros[0], enough):
		return binary.LittleEndian
	}
	return nil
}

func fromUTF16(data []byte, order binary.ByteOrder) (text []byte, ok bool) {
	for ; len(data) >= 2; data = data[2:] {
		letter := rune(order.Uint16(data))
		if utf16.IsSurrogate(letter) {
			if data = data[2:]; len(data) < 2 {
				return nil, false
			}
			if letter = utf16.DecodeRune(letter, rune(order.Uint16(data))); letter == utf8.RuneError {
				return nil, false
			}
		}
		text = utf8.AppendRune(text, letter)
	}
	return text, len(data) == 0
}

func locate(name string, text []byte, offset int) diag.Position {
	before := text[:offset]
	return diag.Position{
		File:   name,
		Line:   1 + bytes.Count(before, []byte("\n")),
		Column: 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]),
	}
}

// checkCharacters refuses what YAML forbids, and what the parser would take for the end of a line
// where an editor shows none.
func (f *File) checkCharacters() error {
	offset := bytes.IndexFunc(f.Source, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' ||
			r == '\u2028' || r == '\u2029' || r == '\ufeff' || r == '\ufffe' || r == '\uffff'
	})
	if offset < 0 {
		return nil
	}
	letter, _ := utf8.DecodeRune(f.Source[offset:])
	return diag.Error(locate(f.Name, f.Source, offset), fmt.Sprintf("there is an invisible control character here (%U)", letter), "delete it")
}

// isOddSpace is true of characters that look like a space, or like nothing, but that YAML takes
// for letters. They come with text pasted from a web page.
func isOddSpace(r rune) bool {
	return r > unicode.MaxASCII && (unicode.Is(unicode.Zs, r) || r == '\u200b' || r == '\u2060')
}

func isCurlyQuote(r rune) bool {
	return r >= '\u2018' && r <= '\u201f'
}
