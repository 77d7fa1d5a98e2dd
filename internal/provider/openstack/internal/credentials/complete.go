package credentials

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
)

var knownTypes = []clouds.AuthType{
	"", clouds.AuthPassword, clouds.AuthV3Password, clouds.AuthToken, clouds.AuthV3Token, clouds.AuthV3ApplicationCredential,
}

// complete turns what OpenStack's own client accepts into what gophercloud does, which is one way to
// log in and one way to name each thing.
func complete(auth gophercloud.AuthOptions, cloud clouds.Cloud) (gophercloud.AuthOptions, error) {
	if !slices.Contains(knownTypes, cloud.AuthType) {
		return auth, fmt.Errorf("auth_type %q is not supported; make an application credential in the cloud's dashboard and use that", cloud.AuthType)
	}
	auth.IdentityEndpoint = strings.TrimSpace(auth.IdentityEndpoint)
	if err := checkURL(auth.IdentityEndpoint, cmp.Or(cloud.Profile, cloud.Cloud)); err != nil {
		return auth, err
	}
	auth.AllowReauth = true
	nameUserOnce(&auth, cloud.AuthInfo.DefaultDomain)
	hasApplication := auth.ApplicationCredentialID != "" || auth.ApplicationCredentialName != ""
	switch {
	case cloud.AuthType == clouds.AuthV3ApplicationCredential || cloud.AuthType == "" && hasApplication:
		auth.ApplicationCredentialSecret = cmp.Or(auth.ApplicationCredentialSecret, os.Getenv("OS_APPLICATION_CREDENTIAL_SECRET"))
		if !hasApplication || auth.ApplicationCredentialSecret == "" {
			return auth, errors.New("it needs both application_credential_id and application_credential_secret")
		}
		// The credential has its own project, and Keystone refuses it with any scope.
		auth.Password, auth.TokenID, auth.Scope, auth.TenantID, auth.TenantName = "", "", nil, "", ""
		return auth, nil
	case auth.TokenID != "" && (auth.Password == "" || strings.HasSuffix(string(cloud.AuthType), "token")):
		scopeByDomain(&auth)
		return gophercloud.AuthOptions{IdentityEndpoint: auth.IdentityEndpoint, TokenID: auth.TokenID, Scope: auth.Scope}, nil
	}
	return withPassword(auth)
}

func withPassword(auth gophercloud.AuthOptions) (gophercloud.AuthOptions, error) {
	auth.TokenID, auth.ApplicationCredentialID, auth.ApplicationCredentialName, auth.ApplicationCredentialSecret = "", "", "", ""
	// The dashboard leaves the password out of the file.
	auth.Password = cmp.Or(auth.Password, os.Getenv("OS_PASSWORD"))
	switch {
	case auth.Username == "" && auth.UserID == "":
		return auth, errors.New("it has neither a username nor an application credential")
	case auth.Password == "":
		return auth, errors.New("it has no password; add one in quotes, there or in secure.yaml, or set OS_PASSWORD")
	}
	scopeByDomain(&auth)
	return auth, nil
}

func checkURL(text, profile string) error {
	parsed, err := url.Parse(text)
	switch {
	case text == "" && profile != "":
		return fmt.Errorf("it has no auth_url, and no clouds-public.yaml gives one for the profile %q", profile)
	case text == "":
		return errors.New("it has no auth_url under \"auth:\"")
	case err != nil || parsed.Host == "" || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https":
		return errors.New("its auth_url must have the form https://HOST:PORT/v3")
	}
	return nil
}

func nameUserOnce(auth *gophercloud.AuthOptions, defaultDomain string) {
	switch {
	case auth.UserID != "":
		auth.Username, auth.DomainID, auth.DomainName = "", "", ""
	case auth.DomainID != "":
		auth.DomainName = ""
	case auth.DomainName == "":
		auth.DomainID = cmp.Or(defaultDomain, "default")
	}
}

// scopeByDomain looks for a named project in the user's domain, unless it has its own.
func scopeByDomain(auth *gophercloud.AuthOptions) {
	scope := auth.Scope
	if scope == nil || scope.ProjectName == "" {
		return
	}
	if scope.DomainID == "" && scope.DomainName == "" {
		scope.DomainID, scope.DomainName = auth.DomainID, auth.DomainName
	}
	if scope.DomainID != "" || scope.DomainName == "" {
		scope.DomainID, scope.DomainName = cmp.Or(scope.DomainID, "default"), ""
	}
}
