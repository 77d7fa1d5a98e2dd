// Package credentials finds how to log in to an OpenStack cloud, in the files and variables that its
// own client reads. It uses no network, and none of its errors holds a secret.
package credentials

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// Credentials open one project of one cloud.
type Credentials struct {
	// Source says where they were found.
	Source   string
	Auth     gophercloud.AuthOptions
	Endpoint gophercloud.EndpointOpts
	TLS      *tls.Config
}

// Secret returns the password, application secret or token.
func (c Credentials) Secret() string {
	return cmp.Or(c.Auth.Password, c.Auth.ApplicationCredentialSecret, c.Auth.TokenID)
}

// ErrNone says that there are no credentials at all.
var ErrNone = errors.New("there is no clouds.yaml, and OS_AUTH_URL is not set")

// Remedy says how to get credentials.
const Remedy = "download clouds.yaml from the cloud's dashboard into ~/.config/openstack/, or source its openrc file"

// Find returns the credentials of the named cloud. With no name it takes OS_CLOUD, then the OS_*
// variables, then the only cloud in clouds.yaml; if there are several, its error is a *launcher.Unclear.
func Find(name string) (Credentials, error) {
	name = cmp.Or(name, os.Getenv("OS_CLOUD"))
	if name == "" && os.Getenv("OS_AUTH_URL") != "" {
		return merge("the OS_* variables", fromEnvironment(), clouds.Cloud{}, nil)
	}
	main, err := load("OS_CLIENT_CONFIG_FILE", "clouds", folders())
	if err != nil {
		return Credentials{}, err
	}
	if name, err = choose(main, name); err != nil {
		return Credentials{}, err
	}
	near := append([]string{filepath.Dir(main.path)}, folders()...)
	secure, err := load("OS_CLIENT_SECURE_FILE", "secure", near)
	if err != nil {
		return Credentials{}, err
	}
	public, err := load("", "clouds-public", near)
	if err != nil {
		return Credentials{}, err
	}
	source := fmt.Sprintf("cloud %q in %s", name, main.path)
	if _, found := secure.Clouds[name]; found {
		source += " and " + secure.path
	}
	return merge(source, main.Clouds[name], secure.Clouds[name], public.Profiles)
}

func choose(f file, name string) (string, error) {
	names := slices.Sorted(maps.Keys(f.Clouds))
	switch {
	case f.path == "" && name != "":
		return "", fmt.Errorf("cannot find cloud %q: there is no clouds.yaml; download it from the cloud's dashboard into ~/.config/openstack/", name)
	case f.path == "":
		return "", fmt.Errorf("cannot find OpenStack's credentials: %w; %s", ErrNone, Remedy)
	case len(names) == 0:
		return "", fmt.Errorf("cannot find a cloud in %s: nothing is listed under \"clouds:\"", f.path)
	case slices.Contains(names, name):
		return name, nil
	case name == "" && len(names) == 1:
		return names[0], nil
	}
	question := "Which cloud of " + f.path + " is meant?"
	if name != "" {
		question = fmt.Sprintf("There is no cloud %q. %s", name, question)
	}
	return "", &launcher.Unclear{Setting: "cloud", Question: question, Choices: names, Help: "The variable OS_CLOUD also chooses one."}
}

// merge has gophercloud lay the three files over each other. It is given only what has been parsed
// already, since it quotes a faulty file in its errors and crashes on a cloud with no "auth".
func merge(source string, cloud, secure clouds.Cloud, profiles map[string]clouds.Cloud) (Credentials, error) {
	const name = "chosen"
	cloud.AuthInfo = cmp.Or(cloud.AuthInfo, &clouds.AuthInfo{})
	if cloud.RegionName == "" && len(cloud.Regions) == 1 {
		cloud.RegionName = cloud.Regions[0].Name
	}
	main, mainErr := yaml.Marshal(clouds.Clouds{Clouds: map[string]clouds.Cloud{name: cloud}})
	secret, secretErr := yaml.Marshal(clouds.Clouds{Clouds: map[string]clouds.Cloud{name: secure}})
	public, publicErr := yaml.Marshal(clouds.PublicClouds{Clouds: profiles})
	if errors.Join(mainErr, secretErr, publicErr) != nil {
		return Credentials{}, fmt.Errorf("cannot use %s: it holds a value that is not text", source)
	}
	auth, endpoint, config, err := clouds.Parse(clouds.WithCloudName(name), clouds.WithCloudsYAML(bytes.NewReader(main)),
		clouds.WithSecureYAML(bytes.NewReader(secret)), clouds.WithCloudsPublicYAML(bytes.NewReader(public)))
	if err == nil {
		auth, err = complete(auth, cloud)
	}
	if err != nil {
		return Credentials{}, fmt.Errorf("cannot use %s: %w", source, err)
	}
	return Credentials{Source: source, Auth: auth, Endpoint: endpoint, TLS: config}, nil
}
