package nfsmount

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
)

// credentials returns the identity of the process behind a request. FUSE omits the supplementary groups, so they
// come from /proc; a process that cannot be seen there goes without, which only ever grants less.
func credentials(caller fuse.Caller) rpc.Credentials {
	who := rpc.Credentials{UID: caller.Uid, GID: caller.Gid}
	if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", caller.Pid)); err == nil {
		who.Groups = parseGroups(string(status))
	}
	return who
}

func parseGroups(status string) []uint32 {
	_, rest, _ := strings.Cut(status, "\nGroups:")
	line, _, _ := strings.Cut(rest, "\n")
	var groups []uint32
	for field := range strings.FieldsSeq(line) {
		if group, err := strconv.ParseUint(field, 10, 32); err == nil {
			groups = append(groups, uint32(group))
		}
	}
	return groups
}
