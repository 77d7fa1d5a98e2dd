package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/report"
)

var roles = []string{string(report.Viewer), string(report.Operator)}

func newTokenCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Say who may use the pages and the API"}
	list := &cobra.Command{
		Use: "list", Short: "List the tokens, without their secrets", Args: arguments(0),
		RunE: s.action(func(ctx context.Context, _ []string) error { return listTokens(ctx, s) }),
	}
	s.addJSONFlag(list, "the tokens as JSON")
	revoke := &cobra.Command{
		Use: "revoke NAME", Short: "Make a token worthless, and sign its browsers out", Args: arguments(1, "NAME"),
		Long: "Every controller refuses the token at once, and ends its live views. Runs that it\nstarted go on.",
		RunE: s.action(func(ctx context.Context, args []string) error { return revokeToken(ctx, s, args[0]) }),
	}
	s.addJSONFlag(revoke, "what the token was as JSON")
	cmd.AddCommand(newCreateTokenCommand(s), list, revoke)
	return asParent(cmd)
}

func newCreateTokenCommand(s *session) *cobra.Command {
	var role string
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token, and print it once",
		Long: `The token signs a browser in, and is a bearer token for the API. The history
gives its name for all that is done with it. A viewer changes nothing and sees no
secret; an operator does all that the pages and the API offer.`,
		Example: "  lipari token create support --role viewer\n  lipari token create ci --role operator",
		Args:    arguments(1, "NAME"),
		RunE: s.action(func(ctx context.Context, args []string) error {
			return createToken(ctx, s, args[0], report.Role(strings.ToLower(role)))
		}),
	}
	cmd.Flags().StringVar(&role, "role", string(report.Viewer), "its `ROLE`: viewer or operator")
	completeWith(cmd, "role", roles)
	s.addJSONFlag(cmd, "the token as JSON")
	return cmd
}

func createToken(ctx context.Context, s *session, name string, role report.Role) error {
	token, key, err := s.assistant.CreateToken(ctx, name, role)
	switch {
	case err != nil:
	case s.json:
		terminal.PrintJSON(s.Out, struct {
			report.Token
			Secret string `json:"token"`
		}{token, key.Reveal()})
	default:
		s.Out.Value(key.Reveal())
		s.Err.Say(text.Faintf("That is the token of %s, as %s. It is not shown again.", token.Name, token.Role))
	}
	return err
}

func listTokens(ctx context.Context, s *session) error {
	tokens, err := s.assistant.Tokens(ctx)
	switch {
	case err != nil:
	case s.json:
		terminal.PrintJSON(s.Out, tokens)
	case len(tokens) == 0:
		s.Out.Say(text.Plain("There are no tokens. To make one: " + view.Command("token", "create", "NAME")))
	default:
		rows := [][]text.Line{{text.Faint("Name"), text.Faint("Role"), text.Faint("Created")}}
		for _, t := range tokens {
			rows = append(rows, []text.Line{text.Plain(t.Name), text.Plain(string(t.Role)), text.Plain(t.Created.Local().Format(time.DateTime))})
		}
		s.Out.Print(text.Table(s.Out.Width(), 0, rows)...)
	}
	return err
}

func revokeToken(ctx context.Context, s *session, name string) error {
	token, err := s.assistant.RevokeToken(ctx, name)
	switch {
	case err != nil:
	case s.json:
		terminal.PrintJSON(s.Out, token)
	default:
		s.Out.Say(text.Plainf("The token of %s is revoked.", token.Name))
	}
	return err
}
