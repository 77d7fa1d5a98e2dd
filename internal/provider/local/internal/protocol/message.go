// Package protocol is what the local provider and its supervisor agree on: the messages on the
// socket between them, and the files in a deployment's folder.
package protocol

// Version changes when a supervisor of another build can no longer be relied on. Ping and Release
// work across versions.
const Version = 1

// A Verb names what a Request asks for.
type Verb string

// The verbs. All but Ping and Release mirror a method of the provider.
const (
	Ping    Verb = "ping"
	Boot    Verb = "boot"
	List    Verb = "list"
	Dial    Verb = "dial"
	Expose  Verb = "expose"
	Conceal Verb = "conceal"
	Forward Verb = "forward"
	Destroy Verb = "destroy"
	Release Verb = "release"
)

// A Request is the only message that a client sends on a connection. Hanging up cancels it.
type Request struct {
	Version int
	Verb    Verb
	Machine string `json:",omitempty"`
	Port    int    `json:",omitempty"`
	Order   Order  `json:",omitzero"`
	// Public is the host's port that Expose is to use if it can.
	Public int `json:",omitempty"`
	// Host and Port are where Forward leads, as this host reaches it.
	Host string `json:",omitempty"`
	// Volume is what a verb for volumes is about.
	Volume VolumeRecord `json:",omitzero"`
}

// An Order describes the machine that Boot is to return.
type Order struct {
	Size, System  string
	Features      []string
	AuthorizedKey string
	Setup         string `json:",omitempty"`
	// Recipes names what Folder.WriteRecipes kept, and Agent is the path of the program that builds them.
	Recipes, Agent string `json:",omitempty"`
	// Mirror is the user's setting, and Proxies the user's proxy variables as NAME=VALUE. They
	// travel here because sudo drops the environment, and a command line is public.
	Mirror  string
	Proxies []string
}

// A Reply with Waiting set reports progress; any other ends the exchange. The answer to Dial
// carries the connected socket.
type Reply struct {
	Waiting string `json:",omitempty"`
	Error   string `json:",omitempty"`
	// Errno is the system's cause of Error, if it has one.
	Errno int `json:",omitempty"`
	// Process is the supervisor's process id.
	Process  int      `json:",omitempty"`
	Running  []string `json:",omitempty"`
	Endpoint string   `json:",omitempty"`
}
