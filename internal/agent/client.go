package agent

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
)

// A Client drives the agent of one machine. It is safe for concurrent use.
type Client struct {
	transport Transport
}

// NewClient returns a client that owns the transport.
func NewClient(transport Transport) *Client {
	return &Client{transport: transport}
}

// Close closes the transport. Tasks go on running.
func (c *Client) Close() error {
	return c.transport.Close()
}

// Run starts a task, unless its key has been started before, and follows it to its end. It calls
// onLine, which may be nil, with each line of output from the first.
//
// A task that fails, or is refused, gives a Result with an Error. Run's own error means that the
// outcome is unknown and the task may still be running, even if ctx has ended: call Run again
// with the same key, or Cancel.
func (c *Client) Run(ctx context.Context, task Task, onLine func(Line)) (Result, error) {
	if err := c.uploadFiles(ctx, task); err != nil {
		return Result{}, err
	}
	question, refusal := encodeTask(task)
	if refusal == "" {
		var started wire.Started
		if err := c.askEncoded(ctx, wire.Start, question, &started); err != nil {
			return Result{}, fmt.Errorf("cannot start the task: %w", err)
		}
		refusal = started.Refusal
	}
	if refusal != "" {
		return Result{Error: "cannot start the task: " + refusal}, nil
	}
	result, err := c.attend(ctx, task, onLine)
	if err != nil {
		return Result{}, fmt.Errorf("cannot follow the task: %w", err)
	}
	return result, nil
}

func encodeTask(task Task) (question []byte, refusal string) {
	if err := task.validate(); err != nil {
		return nil, err.Error()
	}
	question, err := json.Marshal(task)
	if err != nil {
		return nil, err.Error()
	}
	if len(question) > wire.MaxBodySize {
		return nil, errTooLarge.Error()
	}
	return question, ""
}

func (c *Client) follow(ctx context.Context, key string, onLine func(Line)) (Result, error) {
	for cursor := (wire.Cursor{Key: key}); ; {
		var progress wire.Progress
		if err := c.ask(ctx, wire.Poll, cursor, &progress); err != nil {
			return Result{}, err
		}
		for _, encoded := range progress.Lines {
			var line Line
			if err := json.Unmarshal(encoded, &line); err != nil {
				return Result{}, err
			}
			if onLine != nil {
				onLine(line)
			}
		}
		if progress.Result != nil {
			var result Result
			err := json.Unmarshal(progress.Result, &result)
			return result, err
		}
		cursor.Offset = progress.Next
	}
}

// Cancel stops a task and returns once it has ended. A task that has ended keeps its result, and
// one that has not arrived yet will never run.
func (c *Client) Cancel(ctx context.Context, key string) error {
	if err := c.ask(ctx, wire.Cancel, key, &struct{}{}); err != nil {
		return fmt.Errorf("cannot cancel the task: %w", err)
	}
	return nil
}

// Upload stores content on the machine, unless it is there, and returns the value for File.Blob.
// The machine keeps it for a week.
func (c *Client) Upload(ctx context.Context, content []byte) (string, error) {
	hash := wire.Hash(content)
	var found bool
	if err := c.ask(ctx, wire.FindBlob, hash, &found); err != nil {
		return "", fmt.Errorf("cannot upload: %w", err)
	}
	if found {
		return hash, nil
	}
	var stored string
	if err := c.askEncoded(ctx, wire.PutBlob, content, &stored); err != nil {
		return "", fmt.Errorf("cannot upload: %w", err)
	}
	if stored != hash {
		return "", fmt.Errorf("cannot upload: content %s arrived as %s", hash, stored)
	}
	return hash, nil
}

// Survey reports how the machine is doing. It does not wait for a running task.
func (c *Client) Survey(ctx context.Context, survey Survey) (Findings, error) {
	var findings Findings
	err := validateChecks(survey.Checks)
	if err == nil {
		err = c.ask(ctx, wire.Survey, survey, &findings)
	}
	if err != nil {
		return Findings{}, fmt.Errorf("cannot survey the machine: %w", err)
	}
	if len(findings.Faults) != len(survey.Checks) || len(findings.Hashes) != len(survey.Files) {
		return Findings{}, fmt.Errorf("cannot survey the machine: the findings do not match the survey")
	}
	return findings, nil
}

// uploadFiles sends the content that a task's files carry outside the task itself.
func (c *Client) uploadFiles(ctx context.Context, task Task) error {
	for _, action := range task.Actions {
		if action.File != nil && action.File.Upload != nil {
			if _, err := c.Upload(ctx, action.File.Upload); err != nil {
				return err
			}
		}
	}
	return nil
}
