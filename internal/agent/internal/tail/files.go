package tail

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
)

func readFiles(query agent.LogQuery, logs *agent.Logs) error {
	logs.Next.Offsets = map[uint64]agent.LogOffset{}
	// The rest of a rotated file comes before the start of its successor.
	for _, suffix := range []string{".1", ""} {
		for _, pattern := range query.Files {
			paths, err := filepath.Glob(pattern + suffix)
			for i := 0; err == nil && i < len(paths); i++ {
				err = readFile(paths[i], suffix, query, logs)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// readFile follows no link, since the service that writes the folder is less trusted than the agent.
func readFile(path, suffix string, query agent.LogQuery, logs *agent.Logs) error {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.ENXIO) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	inode, name := info.Sys().(*syscall.Stat_t).Ino, strings.TrimSuffix(path, suffix)
	if _, done := logs.Next.Offsets[inode]; done {
		return nil
	}
	from := max(info.Size()-batch, 0)
	if query.After != nil {
		known := query.After.Offsets[inode]
		if suffix != "" && (known.Path != name || known.Bytes > info.Size()) {
			return nil // a copy of one that was then emptied
		}
		if from = known.Bytes; known.Path != name || from > info.Size() {
			from = 0
		}
	}
	data, err := io.ReadAll(io.NewSectionReader(file, from, batch))
	if err != nil {
		return err
	}
	logs.More = logs.More || query.After != nil && len(data) == batch
	// A line that is still being written waits, unless it fills the batch.
	if end := bytes.LastIndexByte(data, '\n'); end >= 0 || len(data) < batch {
		data = data[:end+1]
	}
	logs.Next.Offsets[inode] = agent.LogOffset{Path: name, Bytes: from + int64(len(data))}
	if query.After == nil && from > 0 {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	logs.Lines = append(logs.Lines, dated(filepath.Base(name), data, info.ModTime(), query)...)
	return nil
}

// dated gives each line the time that it states, or else that of the line before, or of the file.
func dated(source string, data []byte, modified time.Time, query agent.LogQuery) []agent.LogLine {
	texts := strings.Split(strings.ToValidUTF8(string(data), "\uFFFD"), "\n")
	if texts[len(texts)-1] == "" {
		texts = texts[:len(texts)-1]
	}
	if query.After == nil {
		texts = texts[max(len(texts)-query.Lines, 0):]
	}
	lines, last := make([]agent.LogLine, len(texts)), modified
	for i, text := range texts {
		if stated, ok := timeIn(text); ok {
			last = stated
		}
		lines[i] = agent.LogLine{Time: last, Source: source, Text: strings.TrimSuffix(text, "\r")}
	}
	return lines
}

var stamps = []struct {
	pattern *regexp.Regexp
	layout  string
}{
	{regexp.MustCompile(`\d\d/\w{3}/\d{4}(:\d\d){3} [+-]\d{4}`), "02/Jan/2006:15:04:05 -0700"},
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)`), time.RFC3339},
	{regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?`), time.DateTime},
	{regexp.MustCompile(`\d{4}/\d\d/\d\d \d\d:\d\d:\d\d`), "2006/01/02 15:04:05"},
	{regexp.MustCompile(`\w{3} \d\d [\d:.]{8,} \d{4}`), "Jan 02 15:04:05 2006"},
	{regexp.MustCompile(`\d\d \w{3} \d{4} [\d:.]{8,}`), "02 Jan 2006 15:04:05"},
	{regexp.MustCompile(`\d\d-\w{3}-\d{4} [\d:]{8}`), "02-Jan-2006 15:04:05"},
}

// timeIn looks only near the start, where a program puts its own stamp.
func timeIn(text string) (time.Time, bool) {
	const near = 100
	for _, stamp := range stamps {
		if stated, err := time.ParseInLocation(stamp.layout, stamp.pattern.FindString(text[:min(len(text), near)]), time.Local); err == nil {
			return stated, true
		}
	}
	return time.Time{}, false
}
