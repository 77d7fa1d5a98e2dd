package executor

import (
	"context"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/target"
)

const (
	makeHostKey = `set -eu
key=/etc/ssh/lipari_next_host_key
if ! ssh-keygen -y -f /etc/ssh/ssh_host_ed25519_key | grep -qF "$PLANTED"; then
	echo "key=$(ssh-keygen -y -f /etc/ssh/ssh_host_ed25519_key | cut -d ' ' -f 1,2)" >>"$LIPARI_OUTPUT"
	exit
fi
if [ ! -s "$key.pub" ]; then
	rm -f "$key"
	ssh-keygen -q -t ed25519 -N '' -C '' -f "$key"
	sync
fi
echo "key=$(cut -d ' ' -f 1,2 "$key.pub")" >>"$LIPARI_OUTPUT"
`
	useHostKey = `set -eu
for part in '' .pub; do
	if [ -e "/etc/ssh/lipari_next_host_key$part" ]; then
		mv "/etc/ssh/lipari_next_host_key$part" "/etc/ssh/ssh_host_ed25519_key$part"
	fi
done
sync
systemctl try-reload-or-restart ssh.service
`
)

// replaceHostKey retires the key that travelled in the machine's user data. The new one is made on
// the machine and recorded before it is used, so that a crash at any point leaves a known key.
func (e *execution) replaceHostKey(ctx context.Context, m *inventory.Machine) error {
	env := map[string]string{"PLANTED": strings.Fields(m.OneTimeKey.Public)[1]}
	run := func(text string, outputs ...string) (map[string]string, error) {
		return e.complete(ctx, m.Name, target.Job{Outputs: outputs, Task: agent.Task{
			Timeout: time.Minute, Actions: []agent.Action{{Run: &agent.Script{Name: "the change of host key", Text: text, Env: env}}},
		}})
	}
	made, err := run(makeHostKey, "key")
	if err != nil {
		return err
	}
	m.NextHostKey = made["key"]
	e.recordMachine(m)
	if _, err := run(useHostKey); err != nil {
		return err
	}
	m.HostKey, m.NextHostKey, m.OneTimeKey = m.NextHostKey, "", nil
	e.recordMachine(m)
	return nil
}
