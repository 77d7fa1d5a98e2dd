package fleet

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAPasswordFileInTheEnvironmentOverridesThePasswordInTheSettings(t *testing.T) {
	home := t.TempDir()
	passwordFile := filepath.Join(home, "password")
	const text = "jid: lipari@example.org\npassword: old\nprograms_url: https://example.org/lipari\n"
	if err := errors.Join(os.WriteFile(filepath.Join(home, settingsFile), []byte(text), 0o600), os.WriteFile(passwordFile, []byte("new\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LIPARI_AGENTS_PASSWORD_FILE", passwordFile)
	s, err := readSettings(home)
	if err != nil {
		t.Fatal(err)
	}
	if got := s.password.Reveal(); got != "new" {
		t.Errorf("the password is %q, want the one in the file that the variable names", got)
	}
}
