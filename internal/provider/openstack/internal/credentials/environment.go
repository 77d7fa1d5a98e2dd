package credentials

import (
	"cmp"
	"os"
	"strconv"

	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
)

// fromEnvironment returns the cloud that an openrc file describes. gophercloud's own reader of these
// variables knows neither OS_USER_DOMAIN_NAME nor OS_PROJECT_DOMAIN_NAME, which the dashboard writes.
func fromEnvironment() clouds.Cloud {
	insecure, _ := strconv.ParseBool(os.Getenv("OS_INSECURE"))
	return clouds.Cloud{
		AuthType:     clouds.AuthType(os.Getenv("OS_AUTH_TYPE")),
		EndpointType: os.Getenv("OS_ENDPOINT_TYPE"),
		Verify:       new(!insecure),
		AuthInfo: &clouds.AuthInfo{
			AuthURL:                     os.Getenv("OS_AUTH_URL"),
			Token:                       os.Getenv("OS_TOKEN"),
			Username:                    os.Getenv("OS_USERNAME"),
			UserID:                      os.Getenv("OS_USER_ID"),
			Password:                    os.Getenv("OS_PASSWORD"),
			ApplicationCredentialID:     os.Getenv("OS_APPLICATION_CREDENTIAL_ID"),
			ApplicationCredentialName:   os.Getenv("OS_APPLICATION_CREDENTIAL_NAME"),
			ApplicationCredentialSecret: os.Getenv("OS_APPLICATION_CREDENTIAL_SECRET"),
			ProjectName:                 cmp.Or(os.Getenv("OS_PROJECT_NAME"), os.Getenv("OS_TENANT_NAME")),
			ProjectID:                   cmp.Or(os.Getenv("OS_PROJECT_ID"), os.Getenv("OS_TENANT_ID")),
			UserDomainName:              os.Getenv("OS_USER_DOMAIN_NAME"),
			UserDomainID:                os.Getenv("OS_USER_DOMAIN_ID"),
			ProjectDomainName:           os.Getenv("OS_PROJECT_DOMAIN_NAME"),
			ProjectDomainID:             os.Getenv("OS_PROJECT_DOMAIN_ID"),
			DomainName:                  os.Getenv("OS_DOMAIN_NAME"),
			DomainID:                    os.Getenv("OS_DOMAIN_ID"),
			DefaultDomain:               os.Getenv("OS_DEFAULT_DOMAIN"),
			TrustID:                     os.Getenv("OS_TRUST_ID"),
		},
	}
}
