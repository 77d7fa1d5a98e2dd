package agenttest

import (
	"context"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
)

type counted struct {
	agent.Transport
	bytes int
}

func (c *counted) Call(ctx context.Context, request agent.Request) (agent.Response, error) {
	c.bytes += len(request.Data)
	return c.Transport.Call(ctx, request)
}

func largeContentArrivesWhole(s *Session) {
	for _, size := range []int{0, 64 << 10, 700_001} {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		hash, err := s.Upload(s.ctx, content)
		s.must(err)
		s.Succeed(Task(
			agent.Action{File: &agent.File{Path: s.path("blob"), Blob: hash}},
			agent.Action{File: &agent.File{Path: s.path("inline"), Content: content}}))
		s.expectFile("blob", string(content))
		s.expectFile("inline", string(content))

		counter := &counted{Transport: s.transport}
		if again, err := agent.NewClient(counter).Upload(s.ctx, content); again != hash || err != nil || counter.bytes > 100 {
			s.t.Errorf("a second upload sent %d bytes and gave %s, %v", counter.bytes, again, err)
		}
	}
}

func (s *Session) stat(name string) fs.FileInfo {
	s.t.Helper()
	info, err := os.Lstat(s.path(name))
	s.must(err)
	return info
}

func anUnchangedFileIsUntouched(s *Session) {
	file := agent.File{Path: s.path("config"), Content: []byte("one")}
	task := Task(agent.Action{File: &file})
	s.Succeed(task)
	before := s.stat("config")
	s.Succeed(task)
	if after := s.stat("config"); !os.SameFile(before, after) || !before.ModTime().Equal(after.ModTime()) {
		s.t.Error("the file was written again")
	}
	file.Content = []byte("two")
	s.Succeed(task)
	s.expectFile("config", "two")
	file.Absent = true
	s.Succeed(task)
	s.Succeed(task)
	if left, err := os.ReadDir(s.folder); len(left) > 0 || err != nil {
		s.t.Errorf("the folder holds %v (%v)", left, err)
	}
}

func filesAndDirectoriesGetTheirPermissions(s *Session) {
	s.must(os.WriteFile(s.path("target"), []byte("kept"), 0o600))
	s.must(os.WriteFile(s.path("loose"), nil, 0o666))
	s.must(os.Symlink("target", s.path("link")))
	s.Succeed(Task(
		agent.Action{File: &agent.File{Path: s.path("a/b/plain")}},
		agent.Action{File: &agent.File{Path: s.path("loose"), Permissions: agent.Permissions{Mode: 0o400}}},
		agent.Action{File: &agent.File{Path: s.path("link"), Content: []byte("new")}},
		agent.Action{Directory: &agent.Directory{Path: s.path("c/shared"), Permissions: agent.Permissions{Mode: 0o2770}}}))
	for name, want := range map[string]fs.FileMode{
		"a": fs.ModeDir | 0o755, "a/b/plain": 0o644, "loose": 0o400, "link": 0o644,
		"c": fs.ModeDir | 0o755, "c/shared": fs.ModeDir | fs.ModeSetgid | 0o770,
	} {
		if got := s.stat(name).Mode(); got != want {
			s.t.Errorf("%s has mode %s, want %s", name, got, want)
		}
	}
	s.expectFile("target", "kept")
}

func aBadFileIsRefusedAndTheOldOneKept(s *Session) {
	path := s.path("config")
	s.must(os.WriteFile(path, []byte("old"), 0o600))
	for cause, file := range map[string]agent.File{
		"must be absolute":      {Path: "config"},
		"is a directory":        {Path: s.folder, Absent: true},
		`no user "nobody-here"`: {Path: path, Permissions: agent.Permissions{Owner: "nobody-here"}},
		"not a file mode":       {Path: path, Permissions: agent.Permissions{Mode: 0o10644}},
		"upload it first":       {Path: path, Blob: strings.Repeat("0", 64)},
		"not a SHA-256":         {Path: path, Blob: "../turn"},
	} {
		s.Fail(Task(agent.Action{File: &file}), cause)
	}
	s.expectFile("config", "old")
}
