package aws

import (
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
)

const poolPage = 60

// A userPool signs people in by their email address, through one client that has no secret.
type userPool struct{ resource }

func (u userPool) find(ctx context.Context) ([]string, error) {
	pools, err := allPages(ctx, cognito.NewListUserPoolsPaginator(u.listings(), &cognito.ListUserPoolsInput{MaxResults: new(int32(poolPage))}),
		func(page *cognito.ListUserPoolsOutput) []types.UserPoolDescriptionType { return page.UserPools })
	var ids []string
	for _, pool := range pools {
		if sdk.ToString(pool.Name) == u.name() {
			ids = append(ids, sdk.ToString(pool.Id))
		}
	}
	return ids, err
}

func (u userPool) clients(ctx context.Context, pool string) ([]string, error) {
	input := &cognito.ListUserPoolClientsInput{UserPoolId: &pool, MaxResults: new(int32(poolPage))}
	clients, err := allPages(ctx, cognito.NewListUserPoolClientsPaginator(u.listings(), input),
		func(page *cognito.ListUserPoolClientsOutput) []types.UserPoolClientDescription {
			return page.UserPoolClients
		})
	var ids []string
	for _, client := range clients {
		if sdk.ToString(client.ClientName) == u.name() {
			ids = append(ids, sdk.ToString(client.ClientId))
		}
	}
	return ids, err
}

func (u userPool) discard(ctx context.Context, id string) error {
	_, err := u.cognito.get().DeleteUserPool(ctx, &cognito.DeleteUserPoolInput{UserPoolId: &id})
	return ignoring(err, notFound)
}

func (u userPool) differences(pool *types.UserPoolType) map[string]bool {
	return map[string]bool{
		"self_signup":     orZero(pool.AdminCreateUserConfig).AllowAdminCreateUserOnly == u.flag("self_signup"),
		"password_length": sdk.ToInt32(orZero(orZero(pool.Policies).PasswordPolicy).MinimumLength) != u.number("password_length"),
	}
}

// settings keeps what else an existing pool has, since an update resets all that it leaves out.
func (u userPool) settings(pool *types.UserPoolType) *cognito.UpdateUserPoolInput {
	policies, signup := orZero(pool.Policies), orZero(pool.AdminCreateUserConfig)
	policies.PasswordPolicy = orZero(policies.PasswordPolicy)
	policies.PasswordPolicy.MinimumLength = new(u.number("password_length"))
	return &cognito.UpdateUserPoolInput{
		UserPoolId: pool.Id, Policies: policies, UserPoolTags: pool.UserPoolTags, AutoVerifiedAttributes: pool.AutoVerifiedAttributes,
		AdminCreateUserConfig:  &types.AdminCreateUserConfigType{AllowAdminCreateUserOnly: !u.flag("self_signup"), InviteMessageTemplate: signup.InviteMessageTemplate},
		AccountRecoverySetting: pool.AccountRecoverySetting, DeletionProtection: pool.DeletionProtection, DeviceConfiguration: pool.DeviceConfiguration,
		EmailConfiguration: pool.EmailConfiguration, LambdaConfig: pool.LambdaConfig, MfaConfiguration: pool.MfaConfiguration,
		SmsConfiguration: pool.SmsConfiguration, UserAttributeUpdateSettings: pool.UserAttributeUpdateSettings, UserPoolAddOns: pool.UserPoolAddOns,
		UserPoolTier: pool.UserPoolTier, VerificationMessageTemplate: pool.VerificationMessageTemplate,
	}
}

func (u userPool) apply(ctx context.Context) (outputs, error) {
	id, err := only(func() ([]string, error) { return u.find(ctx) }, func() (*string, error) {
		wanted := u.settings(&types.UserPoolType{})
		made, err := u.cognito.get().CreateUserPool(ctx, &cognito.CreateUserPoolInput{
			PoolName: new(u.name()), UserPoolTags: u.tags(), Policies: wanted.Policies, AdminCreateUserConfig: wanted.AdminCreateUserConfig,
			UsernameAttributes:     []types.UsernameAttributeType{types.UsernameAttributeTypeEmail},
			UsernameConfiguration:  &types.UsernameConfigurationType{CaseSensitive: new(false)},
			AutoVerifiedAttributes: []types.VerifiedAttributeType{types.VerifiedAttributeTypeEmail},
		})
		return orZero(orZero(made).UserPool).Id, err
	}, func(id string) error { return u.discard(ctx, id) })
	if err != nil {
		return nil, err
	}
	found, err := u.cognito.get().DescribeUserPool(ctx, &cognito.DescribeUserPoolInput{UserPoolId: &id})
	if err == nil && u.changed(u.differences(found.UserPool)) != "" {
		_, err = u.cognito.get().UpdateUserPool(ctx, u.settings(found.UserPool))
	}
	if err != nil {
		return nil, err
	}
	client, err := u.client(ctx, id)
	return outputs{"id": id, "arn": sdk.ToString(found.UserPool.Arn), "client_id": client, "issuer": "https://" + u.host("cognito-idp") + "/" + id}, err
}

func (u userPool) client(ctx context.Context, pool string) (string, error) {
	return only(func() ([]string, error) { return u.clients(ctx, pool) }, func() (*string, error) {
		made, err := u.cognito.get().CreateUserPoolClient(ctx, &cognito.CreateUserPoolClientInput{
			UserPoolId: &pool, ClientName: new(u.name()), PreventUserExistenceErrors: types.PreventUserExistenceErrorTypesEnabled,
			ExplicitAuthFlows: []types.ExplicitAuthFlowsType{
				types.ExplicitAuthFlowsTypeAllowUserSrpAuth, types.ExplicitAuthFlowsTypeAllowUserPasswordAuth, types.ExplicitAuthFlowsTypeAllowRefreshTokenAuth,
			},
		})
		return orZero(orZero(made).UserPoolClient).ClientId, err
	}, func(id string) error {
		_, err := u.cognito.get().DeleteUserPoolClient(ctx, &cognito.DeleteUserPoolClientInput{UserPoolId: &pool, ClientId: &id})
		return ignoring(err, notFound)
	})
}

func (u userPool) inspect(ctx context.Context) (string, error) {
	ids, err := u.find(ctx)
	if len(ids) == 0 {
		return u.gone(), err
	}
	found, err := u.cognito.get().DescribeUserPool(ctx, &cognito.DescribeUserPoolInput{UserPoolId: new(slices.Min(ids))})
	if err != nil {
		return u.gone(), ignoring(err, notFound)
	}
	clients, err := u.clients(ctx, slices.Min(ids))
	differs := u.differences(found.UserPool)
	differs["client"] = len(clients) == 0
	return u.changed(differs), err
}

func (u userPool) remove(ctx context.Context) error {
	ids, err := u.find(ctx)
	if err != nil {
		return err
	}
	return each(ids, func(id string) error { return u.discard(ctx, id) })
}
