package knowledgebase

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestABadPartIsReportedAtItsLine(t *testing.T) {
	for part, want := range map[string]string{
		"{folder: srv}":                                       "must be an absolute path",
		"{folder: /srv, except: [a/b]}":                       `cannot leave out "a/b"`,
		"{foldr: /srv}":                                       `did you mean "folder"`,
		"{save: {run: a.sh}}":                                 "load",
		"{save: {service: a}, load: {run: a.sh}}":             "must run one script",
		"{save: {run: a.sh}, load: {run: a.sh, stdin: a.sh}}": `cannot have "stdin"`,
		`{folder: "{{ .Client.Name }}"}`:                      "there is no .Client here",
	} {
		_, err := LoadFS(fstest.MapFS{
			"a/component.yaml": {Data: []byte("states: [{name: active}]\nbackup:\n  data: " + part + "\n")}, "a/a.sh": {Data: []byte("true")},
		})
		if err == nil || !strings.Contains(err.Error(), "component.yaml:3:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", part, err, want)
		}
	}
}

func TestAFolderIsReplacedOnlyByAWholeArchive(t *testing.T) {
	run := func(script, folder string, input []byte) ([]byte, error) {
		command := exec.Command("sh", "-c", script)
		command.Env, command.Stdin = append(os.Environ(), "FOLDER="+folder, "OWNER=", "GROUP=", "EXCEPT=keep[1]\nlocal file"), bytes.NewReader(input)
		return command.Output()
	}
	folderOf := func(names ...string) string {
		folder := filepath.Join(t.TempDir(), "a $folder")
		files := fstest.MapFS{}
		for _, name := range names {
			files[name] = &fstest.MapFile{Data: make([]byte, 4000)}
		}
		if err := os.CopyFS(folder, files); err != nil {
			t.Fatal(err)
		}
		return folder
	}
	from := folderOf("-rf", ".hidden", "keep1", "keep[1]/theirs", "sub/local file")
	to := folderOf("keep1/old", "keep[1]/ours", "local file", "stale")
	want := func(listing string) {
		t.Helper()
		if got, _ := run(`cd "$FOLDER" && find . -type f | LC_ALL=C sort | cut -c3- | paste -sd,`, to, nil); string(got) != listing+"\n" {
			t.Errorf("the folder holds %s, want %s", got, listing)
		}
	}
	archive, err := run(saveFolder, from, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := run(loadFolder, to, archive[:7000]); err == nil {
		t.Error("half an archive was loaded")
	}
	want("keep1/old,keep[1]/ours,local file,stale")
	if _, err := run(loadFolder, to, archive); err != nil {
		t.Fatal(err)
	}
	want("-rf,.hidden,keep1,keep[1]/ours,local file,sub/local file")
	if _, err := run(saveFolder, filepath.Join(from, "missing"), nil); err == nil {
		t.Error("a missing folder was saved")
	}
}

func TestWordPressRewritesItsAddressInEverySpelling(t *testing.T) {
	if _, err := exec.LookPath("php"); err != nil {
		t.Skip("needs php")
	}
	const program = `require 'catalog/wordpress/relocate.php';
		function values($url) {
			$plain = ["é $url/a", json_encode(["$url/b"]), '?to=' . rawurlencode("$url/c"), "$url.", 's:2:"x";',
				'http://a.example.org', 'http://a.example:81', 'http://a.examples'];
			$inner = serialize($plain);
			return [...$plain, serialize([$url => (object) $plain, 1 => $inner, 2 => 1.5]), 'C:3:"Box":' . strlen($inner) . ":{{$inner}}"];
		}
		foreach (array_map(null, values('http://a.example'), values('https://www.b.example')) as [$old, $new]) {
			$got = rewrite($old, 'http://a.example', 'https://www.b.example');
			echo $got === $new ? '.' : "\ngot $got\nwant $new\n";
		}`
	if output, err := exec.Command("php", "-r", program).CombinedOutput(); err != nil || string(output) != ".........." {
		t.Errorf("%v: %s", err, output)
	}
}
