package credentials

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

const (
	identity = "https://cloud.example:5000/v3"
	plain    = `# From the dashboard.
clouds:
  work:
    auth:
      auth_url: https://cloud.example:5000/v3
      username: "ops"
      password: canary
      project_name: "shop"
      user_domain_name: "Default"
    region_name: "north"
    interface: "public"
    identity_api_version: 3
`
)

// A scene is files in the user's configuration folder, and variables, whose names start with OS_.
type scene map[string]string

func (s scene) find(t *testing.T, name string) (Credentials, error) {
	t.Helper()
	for _, entry := range os.Environ() {
		if variable, _, _ := strings.Cut(entry, "="); strings.HasPrefix(variable, "OS_") {
			t.Setenv(variable, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	folder := filepath.Join(home, ".config", "openstack")
	err := os.MkdirAll(folder, 0o700)
	for key, value := range s {
		if strings.HasPrefix(key, "OS_") {
			t.Setenv(key, value)
		} else {
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, key), []byte(value), 0o600))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return Find(name)
}

func edited(from, to string) string { return strings.Replace(plain, from, to, 1) }

func asUTF16(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestEachFormGivesTheSameLogin(t *testing.T) {
	noPassword := edited("      password: canary\n", "")
	for name, s := range map[string]scene{
		"plain":                {"clouds.yaml": plain},
		"short extension":      {"clouds.yml": plain},
		"saved on Windows":     {"clouds.yaml": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n")},
		"saved by PowerShell":  {"clouds.yaml": asUTF16(plain)},
		"secure.yaml":          {"clouds.yaml": noPassword, "secure.yaml": "clouds: {work: {auth: {password: canary}}}"},
		"an empty secure.yaml": {"clouds.yaml": plain, "secure.yaml": ""},
		"password in variable": {"clouds.yaml": noPassword, "OS_PASSWORD": "canary"},
		"OS_CLOUD among two":   {"clouds.yaml": plain + "  other: {}\n", "OS_CLOUD": "work"},
		"a list of one region": {"clouds.yaml": edited(`region_name: "north"`, "regions: [north]")},
		"a vendor's profile":   {"clouds.yaml": plain + "    profile: vendor\n"},
		"a public profile": {
			"clouds.yaml":        edited("      auth_url: "+identity+"\n", "") + "    profile: vendor\n",
			"clouds-public.yaml": "public-clouds: {vendor: {auth: {auth_url: '" + identity + "'}}}",
		},
		"openrc": {
			"OS_AUTH_URL": identity, "OS_USERNAME": "ops", "OS_PASSWORD": "canary", "OS_PROJECT_NAME": "shop",
			"OS_USER_DOMAIN_NAME": "Default", "OS_REGION_NAME": "north",
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := gophercloud.AuthOptions{
				IdentityEndpoint: identity, Username: "ops", Password: "canary", DomainName: "Default", TenantName: "shop",
				Scope: &gophercloud.AuthScope{ProjectName: "shop", DomainName: "Default"}, AllowReauth: true,
			}
			got, err := s.find(t, "")
			if err != nil || !reflect.DeepEqual(got.Auth, want) || got.Endpoint.Region != "north" || got.TLS.InsecureSkipVerify {
				t.Errorf("got %+v (%v)", got, err)
			}
		})
	}
}

func TestAPasswordThatLooksLikeAnotherTypeStaysText(t *testing.T) {
	for _, password := range []string{"007", "1e3", "no", "2026-01-02", "0x1F", "a#b$c"} {
		if got, err := (scene{"clouds.yaml": edited("canary", password)}).find(t, ""); err != nil || got.Secret() != password {
			t.Errorf("%q became %q (%v)", password, got.Secret(), err)
		}
	}
}

func TestAnApplicationCredentialCarriesNoScope(t *testing.T) {
	got, err := scene{"clouds.yaml": edited("password:", "application_credential_id: abc\n      application_credential_secret:")}.find(t, "")
	if err != nil || got.Auth.ApplicationCredentialSecret != "canary" || got.Auth.Scope != nil || got.Auth.TenantName != "" {
		t.Errorf("got %+v (%v)", got, err)
	}
}

func TestSeveralCloudsAreAChoice(t *testing.T) {
	for _, name := range []string{"", "office"} {
		_, err := scene{"clouds.yaml": plain + "  home: {}\n"}.find(t, name)
		if unclear, ok := errors.AsType[*launcher.Unclear](err); !ok || !slices.Equal(unclear.Choices, []string{"home", "work"}) {
			t.Errorf("for %q, got %v", name, err)
		}
	}
}

func TestAFaultyFileIsExplainedWithoutItsPassword(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{edited("canary", "*canary"), "put quotes around"},
		{edited("canary", "@canary"), "line 7"},
		{edited("canary", "[canary]"), "line 7"},
		{edited("      password", "\tpassword"), "not tabs"},
		{edited("username: ", "username:\u00a0"), "no-break spaces"},
		{"```yaml\n" + plain + "```\n", "backquotes"},
		{"clouds:\n  work:\n    auth: canary\n", "line 3"},
		{"clouds:\n  work:\n", "no auth_url"},
		{"password: canary\n", "nothing is listed"},
		{edited("https://", "https://ops:canary@"), "must have the form"},
		{edited("password", "pasword"), "no password"},
		{plain + "    auth_type: v3oidcpassword\n", "application credential"},
		{plain + "    cacert: /no/such.pem\n", "/no/such.pem"},
		{plain + strings.Repeat("#", maxFileBytes), "larger than"},
	} {
		_, err := scene{"clouds.yaml": c.text}.find(t, "")
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "clouds.yaml") || strings.Contains(err.Error(), "canary") {
			t.Errorf("got %v, want the file's name and %q", err, c.want)
		}
	}
}
