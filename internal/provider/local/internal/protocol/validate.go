package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
)

var (
	deploymentPattern = lazy.Regexp(`^[a-z0-9]{1,64}$`)
	hostPattern       = lazy.Regexp(`^[a-zA-Z0-9.:_-]{1,253}$`)
	recipesPattern    = lazy.Regexp(`^([0-9a-f]{64})?$`)
	machinePattern    = lazy.Regexp(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
)

// ProxyVariables are the only variables of a user's environment that reach the supervisor.
var ProxyVariables = []string{"http_proxy", "https_proxy", "no_proxy"}

// CheckDeployment refuses an id that is unfit to name a folder and a cgroup.
func CheckDeployment(id string) error {
	if !deploymentPattern().MatchString(id) {
		return fmt.Errorf("%.80q is not a deployment id: use 1 to 64 lower-case letters and digits", id)
	}
	return nil
}

func checkMachine(name string) error {
	if !machinePattern().MatchString(name) {
		return fmt.Errorf("%.80q is not a machine name: use 1 to 63 lower-case letters, digits and inner hyphens", name)
	}
	return nil
}

func checkPort(port int) error {
	if port < 1 || port > 65535 {
		return fmt.Errorf("%d is not a port: use 1 to 65535", port)
	}
	return nil
}

func checkHost(host string) error {
	if !hostPattern().MatchString(host) {
		return fmt.Errorf("%.80q is not a host's name or IP address", host)
	}
	return nil
}

// Check refuses a request that the supervisor must not act on.
func (r Request) Check() error {
	if r.Verb == Ping || r.Verb == Release {
		return nil
	}
	if r.Version != Version {
		return errors.New(`the supervisor was started by another version of Lipari; end its process, which halts the machines, and run "lipari up"`)
	}
	switch r.Verb {
	case List:
		return nil
	case Destroy:
		return checkMachine(r.Machine)
	case Boot:
		return errors.Join(checkMachine(r.Machine), r.Order.check())
	case Dial, Expose, Conceal:
		return cmp.Or(checkPort(r.Port), checkMachine(r.Machine))
	case AttachVolume, DetachVolume, DeleteVolume:
		return r.checkVolume()
	case Forward:
		return cmp.Or(checkPort(r.Port), checkHost(r.Host))
	default:
		return fmt.Errorf("%.80q is not a request that the supervisor knows", r.Verb)
	}
}

func (o Order) check() error {
	if _, found := FindSize(o.Size); !found {
		var names []string
		for _, size := range Sizes {
			names = append(names, size.Name)
		}
		return fmt.Errorf("there is no local offer %.80q: use %s", o.Size, strings.Join(names, ", "))
	}
	if _, found := debian.Find(o.System); !found {
		return fmt.Errorf("local machines cannot boot %.80q: use %s", o.System, strings.Join(debian.Systems(), " or "))
	}
	for _, feature := range o.Features {
		if !slices.Contains(Features, feature) {
			return fmt.Errorf("local machines have no feature %.80q: use %s", feature, strings.Join(Features, ", "))
		}
	}
	for _, proxy := range o.Proxies {
		if name, _, _ := strings.Cut(proxy, "="); !slices.Contains(ProxyVariables, name) {
			return fmt.Errorf("%.80q is not a proxy variable", name)
		}
	}
	if !recipesPattern().MatchString(o.Recipes) {
		return fmt.Errorf("%.80q does not name the recipes of layers", o.Recipes)
	}
	if o.Mirror != "" {
		if _, err := mirror.Parse(o.Mirror); err != nil {
			return err
		}
	}
	return checkKey(o.AuthorizedKey)
}

func checkKey(line string) error {
	if strings.ContainsAny(strings.TrimSpace(line), "\r\n\x00") {
		return errors.New("the authorized key must be a single line")
	}
	if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err != nil {
		return fmt.Errorf("the authorized key is not a public SSH key: %w", err)
	}
	return nil
}
