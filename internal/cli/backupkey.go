package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/prompt"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

const longestPassphrase = 4096

// keyOptions say where a backup is and what encrypts it, if not the home and its key.
type keyOptions struct{ key, passphraseFile, from string }

func (o *keyOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.from, "from", "", "look at the destination that the key \"backups\" of `FILE` gives, and not at the deployment's own")
	cmd.Flags().StringVar(&o.key, "key", "", "open the backup with `FILE`, the key.txt of the home that made it")
	cmd.Flags().StringVar(&o.passphraseFile, "passphrase-file", "", "use the passphrase on the first line of `FILE`")
}

// words repeats the flags.
func (o *keyOptions) words() (words []string) {
	if o.from != "" {
		words = append(words, "--from", o.from)
	}
	if o.key != "" {
		words = append(words, "--key", o.key)
	}
	if o.passphraseFile != "" {
		words = append(words, "--passphrase-file", o.passphraseFile)
	}
	return words
}

// passphrase is empty only if no file was named.
func (o *keyOptions) passphrase() (none secret.Text, err error) {
	if o.passphraseFile == "" {
		return none, nil
	}
	if o.key != "" {
		return none, usagef("give either --key or --passphrase-file")
	}
	file, err := os.Open(o.passphraseFile)
	if err != nil {
		return none, usagef("cannot read the passphrase: %v", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, longestPassphrase+1))
	if err != nil {
		return none, usagef("cannot read the passphrase: %v", err)
	}
	if len(data) > longestPassphrase {
		return none, usagef("%s is larger than %d bytes, so it is no passphrase", o.passphraseFile, longestPassphrase)
	}
	if data, err = yamlfile.Decode(o.passphraseFile, data); err != nil {
		return none, err
	}
	line, _, _ := strings.Cut(string(data), "\n")
	if line == "" {
		return none, usagef("the first line of %s is empty, and should hold the passphrase", o.passphraseFile)
	}
	return secret.New(line), nil
}

func (s *session) askPassphrase(ctx context.Context, question string) (secret.Text, error) {
	if !s.CanAsk() {
		return secret.Text{}, usagef("a passphrase is needed, and there is no terminal on which to ask; give --passphrase-file FILE")
	}
	answer, err := prompt.Ask(ctx, s.Streams, design.Question{Kind: design.AskSecret, Text: question}, false)
	return secret.New(answer), err
}

// unlocking uses a backup, and asks for its passphrase if it turns out to have one.
func unlocking[T any](ctx context.Context, s *session, o keyOptions, backup string, use func(assistant.BackupSource) (T, error)) (result T, err error) {
	source := assistant.BackupSource{Backup: backup, Local: true, From: o.from, KeyFile: o.key}
	if source.Passphrase, err = o.passphrase(); err != nil {
		return result, err
	}
	for {
		done := s.Meanwhile("Reading the backup")
		result, err = use(source)
		done()
		if !errors.Is(err, assistant.ErrPassphraseNeeded) {
			return result, err
		}
		if source.Passphrase, err = s.askPassphrase(ctx, "What is the backup's passphrase?"); err != nil {
			return result, err
		}
	}
}
