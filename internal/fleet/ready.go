package fleet

import "github.com/lipari-deploy/lipari/internal/prosody"

// Ready says what keeps a home from having a server for its agents. It changes nothing.
func Ready(home string) error {
	if own, err := readSettings(home); err != nil || own != nil {
		return err
	}
	return prosody.Installed()
}
