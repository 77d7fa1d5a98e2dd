package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// Diagnose looks for credentials in the environment and in the shared files. It cannot see an
// instance's role, which takes the network.
func (p *Provider) Diagnose(ctx context.Context) []launcher.Finding {
	finding := launcher.Finding{Subject: "AWS credentials"}
	source, err := findCredentials(ctx, p.options.Profile)
	if err != nil {
		finding.Detail, finding.Remedy = err.Error(), getCredentials
	} else {
		finding.OK, finding.Detail = true, source
	}
	return []launcher.Finding{finding}
}

// findCredentials follows the order of the SDK's chain.
func findCredentials(ctx context.Context, profile string) (string, error) {
	env, err := config.NewEnvConfig()
	switch {
	case err != nil:
		return "", err
	case profile == "" && env.Credentials.HasKeys():
		return "in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", nil
	case profile == "" && env.WebIdentityTokenFilePath != "":
		return "a web identity in " + env.WebIdentityTokenFilePath, nil
	}
	source, err := findProfile(ctx, cmp.Or(profile, env.SharedConfigProfile, "default"),
		cmp.Or(env.SharedCredentialsFile, config.DefaultSharedCredentialsFilename()),
		cmp.Or(env.SharedConfigFile, config.DefaultSharedConfigFilename()))
	if err != nil && profile == "" && env.ContainerCredentialsEndpoint+env.ContainerCredentialsRelativePath != "" {
		return "the container's role", nil
	}
	return source, err
}

func findProfile(ctx context.Context, profile, credentialsFile, configFile string) (string, error) {
	load := func(configFiles ...string) (config.SharedConfig, error) {
		return config.LoadSharedConfigProfile(ctx, profile, func(o *config.LoadSharedConfigOptions) {
			o.CredentialsFiles, o.ConfigFiles = []string{credentialsFile}, append([]string{}, configFiles...)
		})
	}
	if shared, err := load(); err == nil && leadsToCredentials(shared) {
		return fmt.Sprintf("profile %s in %s", profile, credentialsFile), nil
	}
	shared, err := load(configFile)
	if err == nil && leadsToCredentials(shared) {
		return fmt.Sprintf("profile %s in %s", profile, configFile), nil
	}
	if _, missing := errors.AsType[config.SharedConfigProfileNotExistError](err); err != nil && !missing {
		return "", fmt.Errorf("cannot read profile %s: %w", profile, err)
	}
	return "", fmt.Errorf("none for profile %s in %s or %s", profile, credentialsFile, configFile)
}

func leadsToCredentials(profile config.SharedConfig) bool {
	return profile.Credentials.HasKeys() ||
		profile.RoleARN+profile.CredentialProcess+profile.SSOAccountID+profile.LoginSession != ""
}
