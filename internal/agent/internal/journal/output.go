package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
)

// Output is one line of JSON for each agent.Line. It is kept in segments, each named for its offset
// in the whole, of which only the last two remain.
const (
	segmentPrefix = "output-"
	segmentSize   = 512 << 10
)

var droppedNotice = json.RawMessage(`{"text":"[earlier output was dropped]"}`)

func (e Entry) segment(offset int64) string {
	return e.path(fmt.Sprintf("%s%019d", segmentPrefix, offset))
}

type outputWriter struct {
	entry                Entry
	file                 *os.File
	previous, start, end int64
}

func (w *outputWriter) append(line agent.Line) error {
	encoded, err := json.Marshal(line)
	if err != nil {
		return err
	}
	if w.file == nil || w.end-w.start >= segmentSize {
		if err := w.rotate(); err != nil {
			return err
		}
	}
	// After a partial write, the next line goes over the fragment.
	n, err := w.file.WriteAt(append(encoded, '\n'), w.end-w.start)
	if err == nil {
		w.end += int64(n)
	}
	return err
}

func (w *outputWriter) rotate() error {
	next, err := os.OpenFile(w.entry.segment(w.end), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if w.file != nil {
		err = w.file.Close()
	}
	if w.previous != w.start {
		err = errors.Join(err, os.Remove(w.entry.segment(w.previous)))
	}
	w.file, w.previous, w.start = next, w.start, w.end
	return err
}

func (w *outputWriter) close() error {
	if w.file == nil {
		return nil
	}
	return errors.Join(w.file.Sync(), w.file.Close())
}

// Lines returns the output from an offset on, each an agent.Line in JSON, and the offset of its
// end. If some was dropped, a line says so.
func (e Entry) Lines(offset int64) (lines []json.RawMessage, next int64, err error) {
	files, err := os.ReadDir(e.folder)
	if err != nil {
		return nil, 0, err
	}
	for _, file := range files {
		digits, isSegment := strings.CutPrefix(file.Name(), segmentPrefix)
		start, err := strconv.ParseInt(digits, 10, 64)
		if !isSegment || err != nil {
			continue
		}
		text, err := readFrom(e.segment(start), max(offset-start, 0))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, 0, err
		}
		if start > offset {
			lines, offset = append(lines, droppedNotice), start
		}
		whole := text[:bytes.LastIndexByte(text, '\n')+1]
		offset += int64(len(whole))
		for line := range bytes.Lines(whole) {
			if json.Valid(line) { // A power cut can leave zeros.
				lines = append(lines, line)
			}
		}
	}
	return lines, offset, nil
}

func readFrom(path string, offset int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, offset, 2*segmentSize))
}
