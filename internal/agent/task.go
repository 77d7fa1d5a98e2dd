// Package agent carries out tasks on a machine, and defines the protocol by which it is asked to.
package agent

import "time"

// A Task is the work of one step on one machine: actions in order, then checks until all pass.
type Task struct {
	// Key names one attempt at one step of one run. The agent runs a key once: asked again, it
	// gives the recorded output and result. It remembers its last 500 keys, for 30 days.
	Key     string   `json:"key,omitempty"`
	Actions []Action `json:"actions,omitempty"`
	Checks  []Check  `json:"checks,omitempty"`
	// Timeout bounds the whole task. The agent enforces it with no controller connected. Zero means
	// 30 minutes.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Secrets are hidden in all output and errors before these are journalled or sent.
	Secrets []string `json:"secrets,omitempty"`
	// Transfer is set if one of its scripts has a Stream.
	Transfer *Transfer `json:"-"`
}

// An Action is one idempotent change. Exactly one field is set.
type Action struct {
	Packages  *Packages  `json:"packages,omitempty"`
	File      *File      `json:"file,omitempty"`
	Directory *Directory `json:"directory,omitempty"`
	Service   *Service   `json:"service,omitempty"`
	Run       *Script    `json:"run,omitempty"`
	Cloud     *Resource  `json:"cloud,omitempty"`
}

// Packages removes system packages, then installs others. Installing starts no service, and fails
// rather than remove a package that conflicts. Removing keeps settings and data.
type Packages struct {
	Install []string `json:"install,omitempty"`
	Remove  []string `json:"remove,omitempty"`
	// Upgrade, in place of those, takes all the updates that the machine's lists offer.
	Upgrade bool `json:"upgrade,omitempty"`
}

// Permissions of a file or directory. The owner and group, names or numbers, default to root, and
// the mode to 0644 for a file and 0755 for a directory.
type Permissions struct {
	Mode  uint32 `json:"mode,omitempty"`
	Owner string `json:"owner,omitempty"`
	Group string `json:"group,omitempty"`
}

// A File is written atomically, with its parent directories, or removed if Absent. A symbolic
// link at its path is replaced, not followed.
type File struct {
	Path    string `json:"path"`
	Content []byte `json:"content,omitempty"`
	// Blob, the hexadecimal SHA-256 of content uploaded beforehand, replaces Content.
	Blob   string `json:"blob,omitempty"`
	Absent bool   `json:"absent,omitempty"`
	// Upload, if set, is that content, which Client.Run sends ahead unless the machine has it.
	Upload []byte `json:"-"`
	Permissions
	// Reload and Restart name units to tell, if they are running, when the file changed. They are
	// told before the next Service or Run action, or else before the checks. A notice outlives a
	// crash between the write and the telling, and a failure to tell: the next task with a File or
	// Service action that names the unit tells it. A unit that cannot reload is restarted, and so
	// is one that failed on being told of an earlier change.
	Reload  []string `json:"reload,omitempty"`
	Restart []string `json:"restart,omitempty"`
}

// A Directory is made with its parents.
type Directory struct {
	Path string `json:"path"`
	Permissions
}

// A Service puts a systemd unit in a state.
type Service struct {
	Unit  string       `json:"unit"`
	State ServiceState `json:"state"`
}

// A ServiceState is what a Service action brings about.
type ServiceState string

// The states of a Service action.
const (
	Running   ServiceState = "running"   // enabled and started
	Stopped   ServiceState = "stopped"   // stopped and disabled; a missing unit counts as stopped
	Reloaded  ServiceState = "reloaded"  // reloaded, if running
	Restarted ServiceState = "restarted" // restarted, if running
)

// A Script runs as root through the interpreter on its first line, or else /bin/sh. It gets values
// only through Env and Stdin. It returns results as NAME=VALUE lines in the file that
// $LIPARI_OUTPUT names, and a line of output that starts with "waiting for " is a wait.
type Script struct {
	// Name is for messages.
	Name  string            `json:"name"`
	Text  string            `json:"text"`
	Env   map[string]string `json:"env,omitempty"`
	Stdin string            `json:"stdin,omitempty"`
	// Stream, if set, joins the script to its task's Transfer.
	Stream Stream `json:"stream,omitempty"`
}

// A Check tells whether something on the machine works. Exactly one of HTTP, TCP, Unit and Run
// is set.
type Check struct {
	// HTTP is a URL on the machine that must answer a GET with a status below 400. Redirects are
	// not followed.
	HTTP string `json:"http,omitempty"`
	// Contains is text that the body of the HTTP answer must hold.
	Contains string `json:"contains,omitempty"`
	// TCP is a host and port on the machine that must accept a connection.
	TCP string `json:"tcp,omitempty"`
	// Unit must be active.
	Unit string `json:"unit,omitempty"`
	// Run must exit 0.
	Run *Script `json:"run,omitempty"`
	// Cloud must be as it says. Only the controller checks one.
	Cloud *Resource `json:"cloud,omitempty"`
}

// A Line is one line of a task's output.
type Line struct {
	Text string `json:"text"`
	// Wait marks a line that says what the task is now waiting for or busy with, such as
	// "waiting for the dpkg lock, held by unattended-upgrade" or "installing curl".
	Wait bool `json:"wait,omitempty"`
}

// A Result is how a task ended.
type Result struct {
	// Error is empty if every action succeeded and every check passed.
	Error   string            `json:"error,omitempty"`
	Outputs map[string]string `json:"outputs,omitempty"`
}
