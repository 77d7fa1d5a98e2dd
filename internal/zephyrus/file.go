// Package zephyrus reads and writes the files of the Zephyrus configurator, and solves them with the solver.
package zephyrus

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// MaxFileSize bounds an input, after decompression.
const MaxFileSize = 128 << 20

// ReadFile returns the text of a file that may be gzipped, without a byte order mark.
// Its errors do not repeat the path.
func ReadFile(path string) ([]byte, error) {
	data, err := readFile(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var source io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if source, err = gzip.NewReader(buffered); err != nil {
			return nil, fmt.Errorf("the gzip data is damaged: %w", err)
		}
	}
	data, err := io.ReadAll(io.LimitReader(source, MaxFileSize+1))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the gzip data is cut short")
	case len(data) > MaxFileSize:
		return nil, fmt.Errorf("it holds more than %d MiB", MaxFileSize>>20)
	}
	return data, err
}

// read parses a file, and names it in any error.
func read[T any](what, path string, parse func([]byte) (T, error)) (parsed T, err error) {
	data, err := ReadFile(path)
	if err == nil {
		parsed, err = parse(data)
	}
	if err != nil {
		err = fmt.Errorf("cannot read the %s %s: %w", what, path, err)
	}
	return parsed, err
}

// decode reads JSON, or the looser form with pairs in round brackets that Zephyrus sometimes writes.
func decode[T any](data []byte, into *T) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("it is empty")
	}
	err := json.Unmarshal(data, into)
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = json.Unmarshal(squareBrackets(data), into)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
		return fmt.Errorf("line %d is not JSON: %w", line, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("it is a JSON %s, which is not the shape of this kind of file", mismatch.Value)
		}
		return fmt.Errorf("%s cannot be the JSON %s that it is", mismatch.Field, mismatch.Value)
	}
	return err
}

func squareBrackets(data []byte) []byte {
	data = bytes.Clone(data)
	quoted := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && c == '(':
			data[i] = '['
		case !quoted && c == ')':
			data[i] = ']'
		}
	}
	return data
}
