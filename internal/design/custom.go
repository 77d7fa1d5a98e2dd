package design

import (
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// CustomPrefix starts the kinds of target that programs add. It lets a design be read, from a file or
// from the store, without knowing which kinds the program has.
const CustomPrefix = "custom-"

// IsCustomKind tells whether a name can be that of a kind that a program adds.
func IsCustomKind(name string) bool {
	return strings.HasPrefix(name, CustomPrefix) && name != CustomPrefix && CheckName(name) == nil
}

func isKind(name string) bool { return slices.Contains(TargetKinds(), name) || IsCustomKind(name) }

// readKindName returns "" if the node names no kind of target.
func readKindName(n yamlfile.Node) string {
	if name := n.Name(); IsCustomKind(name) {
		return name
	}
	return n.OneOf(TargetKinds()...)
}

// readCustomSettings takes any key. They are checked when the target is opened.
func readCustomSettings(settings yamlfile.Node, t *Target) {
	for _, entry := range settings.Entries() {
		switch key := entry.Name; {
		case strings.HasPrefix(key, "x-") || !entry.Value.Given():
		case key == "transport":
			t.Transport = readTransport(entry.Value)
		case key == "admin_from" || key == "admin-from":
			t.Set("admin_from", readCloudSetting("admin_from", entry.Value))
		default:
			var items []string
			for _, item := range entry.Value.Items() {
				items = append(items, item.Token())
			}
			if len(items) > 0 {
				t.Set(key, strings.Join(items, ","))
			}
		}
	}
}

// settingKeys lists the keys that a target's Settings may have, in the order in which they are written.
func (t Target) settingKeys() []string {
	if IsCustomKind(t.Kind) {
		return slices.Sorted(maps.Keys(t.Settings))
	}
	return cloudSettings[t.Kind]
}
