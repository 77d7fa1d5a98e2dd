package cli

import (
	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
)

// teamOptions name the servers that several controllers share.
type teamOptions struct{}

func (o *teamOptions) addFlags(*cobra.Command) {}

func (o *teamOptions) open(options assistant.Options) (*assistant.Assistant, error) {
	return assistant.Open(options)
}
