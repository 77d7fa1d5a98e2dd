package tail

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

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
