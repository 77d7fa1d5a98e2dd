package knowledgebase

import (
	"path"
	"strings"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// An Import is data from outside Lipari that can take the place of parts of a backup. It is a dump
// if Dump is set, and else a folder.
type Import struct {
	Name, Help string
	// Dump names the requirement that loads it, and Tables are those that it must have, after any one prefix.
	Dump   string
	Tables []string
	// Refuse maps a table that it must not have, after that prefix, to the reason.
	Refuse map[string]string
	// Folder is the folder's usual name, and Holds are entries by which it is known under another.
	Folder string
	Holds  []string
	// Except are entries of the folder that are left out.
	Except []string
	// Into says which of the component's parts take the folder.
	Into []Share
	// After runs on the oldest replica once everything is loaded, before the services resume.
	After []Action
}

// A Share is what one part takes of an imported folder: an entry directly in it, or with "." all the rest.
type Share struct {
	Part, Entry string
}

var importKeys = variants{"dump": {"tables", "refuse"}, "folder": {"holds", "except", "into"}}

func (r *reader) readImports(top yamlfile.Fields) {
	c := r.component
	for _, entry := range top.Get("import").Entries() {
		kind, fields := importKeys.read(entry.Value, "import", "help", "after")
		if kind == "" {
			continue
		}
		i := Import{Name: plainName.read(entry.Key), Help: prose(fields.Get("help")), After: r.readActions(fields.Get("after"), place{})}
		if kind == "dump" {
			i.Dump, i.Refuse = readReference(fields.Get("dump"), "requirement", names(c.Requires)), map[string]string{}
			i.Tables = readEntryNames(fields.Get("tables"))
			for _, table := range fields.Get("refuse").Entries() {
				i.Refuse[table.Name] = prose(table.Value)
			}
		} else {
			i.Folder, i.Holds, i.Except = fields.Get("folder").Token(), readEntryNames(fields.Get("holds")), readEntryNames(fields.Get("except"))
			i.Into = r.readShares(fields.Get("into"))
		}
		c.Imports = append(c.Imports, i)
	}
}

func (r *reader) readShares(n yamlfile.Node) (shares []Share) {
	var folders []string
	for _, part := range r.component.Backup {
		if part.Format == FolderFormat {
			folders = append(folders, part.Name)
		}
	}
	n.Require(`say which parts of the backup take it, as in {pictures: .}`)
	for _, entry := range n.Entries() {
		entry.Value.Require(`name an entry of the folder, or write "." for all the rest`)
		shares = append(shares, Share{readReference(entry.Key, "folder of the backup", folders), readEntryName(entry.Value)})
	}
	return shares
}

func readEntryNames(n yamlfile.Node) (list []string) {
	for _, item := range n.Items() {
		list = append(list, readEntryName(item))
	}
	return list
}

func readEntryName(n yamlfile.Node) string {
	name := path.Clean(n.Token())
	if strings.Contains(name, "/") || name == ".." {
		n.Fail("this must be one name, not a path", "name what lies directly in the folder")
	}
	return name
}
