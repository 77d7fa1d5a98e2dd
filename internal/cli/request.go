package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
)

// designOptions are the flags that say how to read a design file.
type designOptions struct {
	target   string
	set      []string
	template templateOptions
}

func (o *designOptions) addFlags(cmd *cobra.Command) {
	addTargetFlag(cmd, &o.target, "use the target `KIND` in place of the design's")
	addSetFlag(cmd, &o.set)
	o.template.addFlags(cmd)
}

func (o *designOptions) request(ctx context.Context, s *session, file string) (request assistant.Request, err error) {
	request.Local = true
	if request.Answers, err = readAnswers(o.set); err != nil {
		return request, err
	}
	o.template.original.File = file
	if request.Design, err = s.controller.ReadFile(ctx, o.template.original); err != nil {
		return request, err
	}
	if err := o.template.answer(request.Design, request.Answers); err != nil {
		return request, err
	}
	return request, retarget(request.Design, o.target)
}

// words repeats the flags, but for --set, which may hold a secret.
func (o *designOptions) words() []string {
	words := o.template.words()
	if o.target != "" {
		words = append(words, "--target", o.target)
	}
	return words
}

// requestOptions are the flags that shape a plan.
type requestOptions struct {
	designOptions
	rotate                   []string
	timeLimit                time.Duration
	repack, updateComponents bool
}

func (o *requestOptions) addFlags(cmd *cobra.Command) {
	o.designOptions.addFlags(cmd)
	cmd.Flags().StringArrayVar(&o.rotate, "rotate", nil, "generate the secret `SERVICE.VARIABLE` anew; may be repeated")
	cmd.Flags().BoolVar(&o.repack, "repack", false, "move instances if that saves money and loses no data")
	cmd.Flags().BoolVar(&o.updateComponents, "update-components", false, "take newer components even where that replaces instances")
	addPlacementTimeFlag(cmd, &o.timeLimit)
}

func (o *requestOptions) request(ctx context.Context, s *session, file string) (assistant.Request, error) {
	if err := checkTimeLimit(o.timeLimit); err != nil {
		return assistant.Request{}, err
	}
	request, err := o.designOptions.request(ctx, s, file)
	request.TimeLimit, request.Rotate, request.Repack, request.UpdateComponents = o.timeLimit, o.rotate, o.repack, o.updateComponents
	return request, err
}

func addPlacementTimeFlag(cmd *cobra.Command, limit *time.Duration) {
	cmd.Flags().DurationVar(limit, "time-limit", 10*time.Second, "search for the cheapest placement for at most `DURATION`")
}

func checkTimeLimit(limit time.Duration) error {
	if limit <= 0 {
		return usagef("--time-limit must be more than 0, such as 30s")
	}
	return nil
}

func addSetFlag(cmd *cobra.Command, settings *[]string) {
	cmd.Flags().StringArrayVar(settings, "set", nil, "give a value, as `SERVICE.VARIABLE=VALUE`; may be repeated")
}

func readAnswers(settings []string) (map[string]string, error) {
	answers := map[string]string{}
	for _, setting := range settings {
		name, value, found := strings.Cut(setting, "=")
		if !found || !strings.Contains(name, ".") {
			// What was typed is not repeated, as it may be a password.
			return nil, usagef("--set takes SERVICE.VARIABLE=VALUE")
		}
		answers[strings.ToLower(strings.TrimSpace(name))] = value
	}
	return answers, nil
}
