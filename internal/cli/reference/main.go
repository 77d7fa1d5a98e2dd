// Command reference prints docs/commands.md, from the commands themselves.
package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lipari-deploy/lipari/internal/cli"
)

//go:embed conventions.md
var conventions string

func main() {
	root := cli.Command()
	commands := leaves(root)
	fmt.Print("# Commands\n\n<!-- Written by \"make docs\" from internal/cli. -->\n\n| Command | Does |\n|---|---|\n")
	for _, cmd := range commands {
		fmt.Printf("| [`%s`](#%s) | %s |\n", cmd.CommandPath(), strings.ReplaceAll(cmd.CommandPath(), " ", "-"), cmd.Short)
	}
	fmt.Print("\nEvery command takes `--help`, and:\n")
	printFlags(root.PersistentFlags())
	for _, cmd := range commands {
		printCommand(cmd)
	}
	fmt.Print("\n" + conventions)
}

func leaves(cmd *cobra.Command) []*cobra.Command {
	if !cmd.HasSubCommands() {
		return []*cobra.Command{cmd}
	}
	var all []*cobra.Command
	for _, child := range cmd.Commands() {
		all = append(all, leaves(child)...)
	}
	return all
}

func printCommand(cmd *cobra.Command) {
	fmt.Printf("\n## %s\n\n```\n%s %s\n```\n\n%s.\n", cmd.CommandPath(), cmd.Parent().CommandPath(), cmd.Use, cmd.Short)
	if cmd.Long != "" {
		fmt.Printf("\n%s\n", cmd.Long)
	}
	printFlags(cmd.LocalFlags())
	if cmd.Example != "" {
		fmt.Printf("\n```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
	}
}

func printFlags(flags *pflag.FlagSet) {
	if !flags.HasFlags() {
		return
	}
	fmt.Print("\n| Flag | Meaning |\n|---|---|\n")
	flags.VisitAll(func(flag *pflag.Flag) {
		placeholder, usage := pflag.UnquoteUsage(flag)
		name := "`" + strings.TrimSpace("--"+flag.Name+" "+placeholder) + "`"
		if flag.Shorthand != "" {
			name += ", `-" + flag.Shorthand + "`"
		}
		if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		fmt.Printf("| %s | %s |\n", name, usage)
	})
}
