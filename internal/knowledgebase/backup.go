package knowledgebase

import (
	_ "embed" // for the scripts of a folder
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A Part is some data that a backup holds, as one stream of bytes.
type Part struct {
	// Name is empty in a port, where each part is named after the requirement that it is for.
	Name string
	// Format is the same for two parts only if each can load what the other saves.
	Format string
	// Save prints the data. Load takes it on standard input, in place of what was there.
	Save, Load Action
	// EveryReplica says that each has a copy of its own, which a restore must replace.
	EveryReplica bool
}

// FolderFormat is the Format of a part that is a folder, as a tar archive.
const FolderFormat = "folder"

// Restore holds what an instance does around a restore of its own data, or of any that it relies on.
type Restore struct {
	Before, After []Action
}

var (
	//go:embed folder-save.sh
	saveFolder string
	//go:embed folder-load.sh
	loadFolder string
)

var partKeys = variants{"folder": {"user", "group", "except"}, "save": {"load"}}

func (r *reader) readBackup(top yamlfile.Fields) {
	c := r.component
	for _, entry := range top.Get("backup").Entries() {
		name := plainName.read(entry.Key)
		part, fields := r.readPart(entry.Value, c.Name+"/"+name, place{}, "every_replica")
		part.Name, part.EveryReplica = name, fields.Get("every_replica").Bool()
		c.Backup = append(c.Backup, part)
	}
	restore := top.Get("restore").Fields("before", "after")
	c.Restore = Restore{r.readActions(restore.Get("before"), place{}), r.readActions(restore.Get("after"), place{})}
}

func keepsNothing(backup yamlfile.Node) bool {
	return backup.Kind() == yamlfile.Scalar && backup.Name() == "none"
}

func (r *reader) readPortPart(n yamlfile.Node, port string) *Part {
	if !n.Given() || keepsNothing(n) {
		return nil
	}
	part, _ := r.readPart(n, port, place{port: port})
	return &part
}

func (r *reader) readPart(n yamlfile.Node, format string, where place, more ...string) (Part, yamlfile.Fields) {
	kind, fields := partKeys.read(n, "part of a backup", more...)
	switch kind {
	case "":
		return Part{}, fields
	case "folder":
		return r.readFolderPart(fields, where), fields
	}
	part := Part{Format: format, Save: r.readStreaming(fields.Get("save"), where)}
	if load := fields.Get("load"); load.Require("give the script that reads what \"save\" prints") {
		if part.Load = r.readStreaming(load, where); part.Load.Script != nil && part.Load.Script.Stdin != nil {
			load.Fail(`"load" gets the data on its standard input, so cannot have "stdin"`, `give it values through "env"`)
		}
	}
	return part, fields
}

func (r *reader) readStreaming(n yamlfile.Node, where place) Action {
	a := r.readAction(n, where)
	if a.Kind != "" && (a.Kind != RunScript || a.If != nil || a.Each != "" || len(a.Systems) > 0) {
		n.Fail(n.Label+" must run one script, with no condition", "write {run: SCRIPT}")
	}
	return a
}

func (r *reader) readFolderPart(fields yamlfile.Fields, where place) Part {
	var except []string
	for _, item := range fields.Get("except").Items() {
		name := strings.TrimSuffix(item.Token(), "/")
		if strings.ContainsAny(name, "/\n") || slices.Contains([]string{"", ".", ".."}, name) {
			item.Fail(fmt.Sprintf("cannot leave out %q", name), "name a file or a folder that lies directly in the folder")
		}
		except = append(except, name)
	}
	env := []Setting{
		{"FOLDER", r.readPath(fields.Get("folder"), where)}, {"EXCEPT", template.Literal(strings.Join(except, "\n"))},
		{"OWNER", r.word(fields.Get("user"), where)}, {"GROUP", r.word(fields.Get("group"), where)},
	}
	return Part{
		Format: FolderFormat,
		Save:   Action{Kind: RunScript, Script: &Script{Name: "folder-save.sh", Text: saveFolder, Env: env}},
		Load:   Action{Kind: RunScript, Script: &Script{Name: "folder-load.sh", Text: loadFolder, Env: env}},
	}
}
