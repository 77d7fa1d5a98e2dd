package aws

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	gateway "github.com/aws/aws-sdk-go-v2/service/apigatewayv2"
	"github.com/aws/aws-sdk-go-v2/service/apigatewayv2/types"
)

const (
	gatewayNotFound = "NotFoundException"
	gatewayConflict = "ConflictException"
	// defaultStage serves at the API's own address.
	defaultStage = "$default"
)

// matching gathers the items that a listing of API Gateway has on all its pages, and that are wanted.
func matching[T any](page func(token *string) ([]T, *string, error), wanted func(T) bool) ([]T, error) {
	var all []T
	for token := (*string)(nil); ; {
		items, next, err := page(token)
		if err != nil {
			return nil, ignoring(err, gatewayNotFound)
		}
		all = append(all, slices.DeleteFunc(items, func(item T) bool { return !wanted(item) })...)
		if token = next; sdk.ToString(token) == "" {
			return all, nil
		}
	}
}

// idsOf turns a function that finds things into one that finds their ids.
func idsOf[T any](ctx context.Context, find func(context.Context) ([]T, error), id func(T) *string) func() ([]string, error) {
	return func() ([]string, error) {
		items, err := find(ctx)
		ids := make([]string, len(items))
		for i, item := range items {
			ids[i] = sdk.ToString(id(item))
		}
		return ids, err
	}
}

// An api is an HTTP API with one stage, which deploys each change by itself.
type api struct{ resource }

func (a api) find(ctx context.Context) ([]types.Api, error) {
	found, err := matching(func(token *string) ([]types.Api, *string, error) {
		page, err := a.gateway.get().GetApis(ctx, &gateway.GetApisInput{NextToken: token})
		return orZero(page).Items, orZero(page).NextToken, err
	}, func(found types.Api) bool { return sdk.ToString(found.Name) == a.name() })
	slices.SortFunc(found, func(a, b types.Api) int { return strings.Compare(*a.ApiId, *b.ApiId) })
	return found, err
}

func (a api) discard(ctx context.Context, id string) error {
	_, err := a.gateway.get().DeleteApi(ctx, &gateway.DeleteApiInput{ApiId: &id})
	return ignoring(err, gatewayNotFound)
}

func (a api) cors() *types.Cors {
	origins := strings.Fields(a.With["cors"])
	if len(origins) == 0 {
		return nil
	}
	return &types.Cors{AllowOrigins: origins, AllowMethods: []string{"*"}, AllowHeaders: []string{"authorization", "content-type"}}
}

func (a api) sameOrigins(found *types.Cors) bool {
	return slices.Equal(slices.Sorted(slices.Values(orZero(found).AllowOrigins)), slices.Sorted(strings.FieldsSeq(a.With["cors"])))
}

func (a api) apply(ctx context.Context) (outputs, error) {
	id, err := only(idsOf(ctx, a.find, func(found types.Api) *string { return found.ApiId }), func() (*string, error) {
		made, err := a.gateway.get().CreateApi(ctx, &gateway.CreateApiInput{Name: new(a.name()), ProtocolType: types.ProtocolTypeHttp, CorsConfiguration: a.cors(), Tags: a.tags()})
		return orZero(made).ApiId, err
	}, func(id string) error { return a.discard(ctx, id) })
	if err != nil {
		return nil, err
	}
	found, err := a.gateway.get().GetApi(ctx, &gateway.GetApiInput{ApiId: &id})
	switch {
	case err != nil || a.sameOrigins(found.CorsConfiguration):
	case a.cors() == nil:
		_, err = a.gateway.get().DeleteCorsConfiguration(ctx, &gateway.DeleteCorsConfigurationInput{ApiId: &id})
	default:
		_, err = a.gateway.get().UpdateApi(ctx, &gateway.UpdateApiInput{ApiId: &id, CorsConfiguration: a.cors()})
	}
	if err == nil {
		_, err = a.gateway.get().CreateStage(ctx, &gateway.CreateStageInput{ApiId: &id, StageName: new(defaultStage), AutoDeploy: new(true)})
	}
	if err := ignoring(err, gatewayConflict); err != nil {
		return nil, err
	}
	authorizer, err := a.authorize(ctx, id)
	return outputs{"id": id, "url": sdk.ToString(found.ApiEndpoint), "authorizer": authorizer}, err
}

func (a api) authorizers(ctx context.Context, id string) ([]types.Authorizer, error) {
	return matching(func(token *string) ([]types.Authorizer, *string, error) {
		page, err := a.gateway.get().GetAuthorizers(ctx, &gateway.GetAuthorizersInput{ApiId: &id, NextToken: token})
		return orZero(page).Items, orZero(page).NextToken, err
	}, func(found types.Authorizer) bool { return sdk.ToString(found.Name) == a.name() })
}

// authorize returns the id of the authorizer, or "" if the API has no issuer of tokens. One that is
// no longer needed stays, since routes use it until their own steps have run.
func (a api) authorize(ctx context.Context, id string) (string, error) {
	if a.With["issuer"] == "" {
		return "", nil
	}
	tokens := &types.JWTConfiguration{Issuer: new(a.With["issuer"]), Audience: []string{a.With["audience"]}}
	find := func(ctx context.Context) ([]types.Authorizer, error) { return a.authorizers(ctx, id) }
	authorizer, err := only(idsOf(ctx, find, func(found types.Authorizer) *string { return found.AuthorizerId }), func() (*string, error) {
		made, err := a.gateway.get().CreateAuthorizer(ctx, &gateway.CreateAuthorizerInput{
			ApiId: &id, Name: new(a.name()), AuthorizerType: types.AuthorizerTypeJwt, JwtConfiguration: tokens,
			IdentitySource: []string{"$request.header.Authorization"},
		})
		return orZero(made).AuthorizerId, err
	}, func(extra string) error {
		_, err := a.gateway.get().DeleteAuthorizer(ctx, &gateway.DeleteAuthorizerInput{ApiId: &id, AuthorizerId: &extra})
		return ignoring(err, gatewayNotFound)
	})
	if err == nil {
		_, err = a.gateway.get().UpdateAuthorizer(ctx, &gateway.UpdateAuthorizerInput{ApiId: &id, AuthorizerId: &authorizer, JwtConfiguration: tokens})
	}
	return authorizer, err
}

func (a api) inspect(ctx context.Context) (string, error) {
	found, err := a.find(ctx)
	if len(found) == 0 {
		return a.gone(), err
	}
	if _, err := a.gateway.get().GetStage(ctx, &gateway.GetStageInput{ApiId: found[0].ApiId, StageName: new(defaultStage)}); err != nil {
		return "the API's stage is gone", ignoring(err, gatewayNotFound)
	}
	differs := map[string]bool{"cors": !a.sameOrigins(found[0].CorsConfiguration)}
	if a.With["issuer"] != "" {
		var authorizers []types.Authorizer
		authorizers, err = a.authorizers(ctx, *found[0].ApiId)
		differs["authorizer"] = !slices.ContainsFunc(authorizers, func(found types.Authorizer) bool {
			tokens := orZero(found.JwtConfiguration)
			return sdk.ToString(tokens.Issuer) == a.With["issuer"] && slices.Equal(tokens.Audience, []string{a.With["audience"]})
		})
	}
	return a.changed(differs), err
}

func (a api) remove(ctx context.Context) error {
	found, err := a.find(ctx)
	if err != nil {
		return err
	}
	return each(found, func(found types.Api) error { return a.discard(ctx, *found.ApiId) })
}
