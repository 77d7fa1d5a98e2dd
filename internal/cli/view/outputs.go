package view

import (
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
)

func outputs(deployment string, all []report.Output, width int, command Commander) []text.Line {
	return section("Outputs", text.Table(width, margin, each(all, func(o report.Output) []text.Line {
		return valueRow(deployment, o.Name, o.Value, o.Secret, command)
	})))
}

func logins(deployment string, all []report.Login, width int, command Commander) []text.Line {
	return section("To sign in", text.Table(width, margin, each(all, func(l report.Login) []text.Line {
		return valueRow(deployment, l.Name, l.Value, l.Secret, command)
	})))
}

// valueRow shows, in place of a secret, the command that prints it.
func valueRow(deployment, name, value string, secret bool, command Commander) []text.Line {
	if secret {
		return []text.Line{text.Plain(name), text.Accent(command("secret", deployment, name))}
	}
	return []text.Line{text.Plain(name), text.Plain(value)}
}
