package aws

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	gateway "github.com/aws/aws-sdk-go-v2/service/apigatewayv2"
	"github.com/aws/aws-sdk-go-v2/service/apigatewayv2/types"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// A route leads through an integration of its own to a function.
type route struct{ resource }

var pathParameter = lazy.Regexp(`\{[^}]*\}`)

func (r route) api() *string { return new(r.With["api"]) }

// source is the ARN of the requests that take the route.
func (r route) source() string {
	method, path, _ := strings.Cut(r.With["route"], " ")
	if method == "ANY" {
		method = "*"
	}
	return beside(r.With["function"], "execute-api", r.With["api"]+"/*/"+method+pathParameter().ReplaceAllString(path, "*"))
}

func (r route) integrations(ctx context.Context) ([]types.Integration, error) {
	return matching(func(token *string) ([]types.Integration, *string, error) {
		page, err := r.gateway.get().GetIntegrations(ctx, &gateway.GetIntegrationsInput{ApiId: r.api(), NextToken: token})
		return orZero(page).Items, orZero(page).NextToken, err
	}, func(found types.Integration) bool { return sdk.ToString(found.Description) == r.ownName() })
}

func (r route) discard(ctx context.Context, integration string) error {
	_, err := r.gateway.get().DeleteIntegration(ctx, &gateway.DeleteIntegrationInput{ApiId: r.api(), IntegrationId: &integration})
	return ignoring(err, gatewayNotFound)
}

func (r route) routes(ctx context.Context) ([]types.Route, error) {
	return matching(func(token *string) ([]types.Route, *string, error) {
		page, err := r.gateway.get().GetRoutes(ctx, &gateway.GetRoutesInput{ApiId: r.api(), NextToken: token})
		return orZero(page).Items, orZero(page).NextToken, err
	}, func(found types.Route) bool { return sdk.ToString(found.RouteKey) == r.With["route"] })
}

func (r route) drop(ctx context.Context, id string) error {
	_, err := r.gateway.get().DeleteRoute(ctx, &gateway.DeleteRouteInput{ApiId: r.api(), RouteId: &id})
	return ignoring(err, gatewayNotFound)
}

func (r route) authorization() (types.AuthorizationType, *string) {
	if id := r.With["authorizer"]; id != "" {
		return types.AuthorizationTypeJwt, &id
	}
	return types.AuthorizationTypeNone, nil
}

func (r route) apply(ctx context.Context) (outputs, error) {
	if err := r.admit(ctx, "apigateway", r.source()); err != nil {
		return nil, err
	}
	return nil, r.retry(ctx, "API Gateway to end another change", codes(gatewayConflict), func() error {
		integration, err := only(idsOf(ctx, r.integrations, func(found types.Integration) *string { return found.IntegrationId }), func() (*string, error) {
			made, err := r.gateway.get().CreateIntegration(ctx, &gateway.CreateIntegrationInput{
				ApiId: r.api(), Description: new(r.ownName()), IntegrationType: types.IntegrationTypeAwsProxy,
				IntegrationUri: new(r.With["function"]), PayloadFormatVersion: new("2.0"),
			})
			return orZero(made).IntegrationId, err
		}, func(id string) error { return r.discard(ctx, id) })
		if err == nil {
			_, err = r.gateway.get().UpdateIntegration(ctx, &gateway.UpdateIntegrationInput{ApiId: r.api(), IntegrationId: &integration, IntegrationUri: new(r.With["function"])})
		}
		if err != nil {
			return err
		}
		return r.lead(ctx, "integrations/"+integration)
	})
}

// lead makes the route, or takes over the one that has its key.
func (r route) lead(ctx context.Context, target string) error {
	kind, authorizer := r.authorization()
	id, err := only(idsOf(ctx, r.routes, func(found types.Route) *string { return found.RouteId }), func() (*string, error) {
		made, err := r.gateway.get().CreateRoute(ctx, &gateway.CreateRouteInput{
			ApiId: r.api(), RouteKey: new(r.With["route"]), Target: &target, AuthorizationType: kind, AuthorizerId: authorizer,
		})
		return orZero(made).RouteId, err
	}, func(id string) error { return r.drop(ctx, id) })
	if err == nil {
		_, err = r.gateway.get().UpdateRoute(ctx, &gateway.UpdateRouteInput{ApiId: r.api(), RouteId: &id, Target: &target, AuthorizationType: kind, AuthorizerId: authorizer})
	}
	return err
}

// look returns the route's own integrations, and the route if it leads to one of them.
func (r route) look(ctx context.Context) (*types.Route, []types.Integration, error) {
	integrations, err := r.integrations(ctx)
	if err != nil {
		return nil, nil, err
	}
	routes, err := r.routes(ctx)
	for _, found := range routes {
		if slices.ContainsFunc(integrations, func(i types.Integration) bool { return sdk.ToString(found.Target) == "integrations/"+*i.IntegrationId }) {
			return &found, integrations, nil
		}
	}
	return nil, integrations, err
}

func (r route) inspect(ctx context.Context) (string, error) {
	found, integrations, err := r.look(ctx)
	if found == nil || !slices.ContainsFunc(integrations, func(i types.Integration) bool {
		return strings.Contains(sdk.ToString(i.IntegrationUri), r.With["function"])
	}) {
		return "the route " + r.With["route"] + " no longer leads to " + *r.called(), err
	}
	if kind, authorizer := r.authorization(); found.AuthorizationType != kind || authorizer != nil && sdk.ToString(found.AuthorizerId) != *authorizer {
		return "the route " + r.With["route"] + " differs in its authorization", nil
	}
	return r.inspectAdmission(ctx)
}

func (r route) remove(ctx context.Context) error {
	err := r.retry(ctx, "API Gateway to end another change", codes(gatewayConflict), func() error {
		found, integrations, err := r.look(ctx)
		if found != nil {
			err = r.drop(ctx, *found.RouteId)
		}
		if err != nil {
			return err
		}
		return each(integrations, func(i types.Integration) error { return r.discard(ctx, *i.IntegrationId) })
	})
	if err != nil {
		return err
	}
	return r.dismiss(ctx)
}
