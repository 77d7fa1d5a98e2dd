package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/action"
	"github.com/lipari-deploy/lipari/internal/agent/internal/journal"
	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
)

// longestError keeps a refusal within the bound on messages, however JSON escapes it.
const longestError = 4096

// A server answers requests, whichever transport brought them.
type server struct {
	journal            *journal.Journal
	questions, answers shelf
	operations         map[string]operation
}

type operation func(ctx context.Context, question []byte) (answer []byte, err error)

func newServer(state *journal.Journal) *server {
	s := &server{journal: state}
	s.operations = map[string]operation{
		wire.Start:    inJSON(s.start),
		wire.Poll:     inJSON(s.poll),
		wire.Cancel:   inJSON(s.cancel),
		wire.Survey:   inJSON(s.survey),
		wire.FindBlob: inJSON(s.findBlob),
		wire.PutBlob:  s.putBlob,
		wire.Take:     s.take,
		wire.Give:     s.give,
	}
	return s
}

// inJSON refuses a field that it does not know, rather than do part of what was asked.
func inJSON[Question, Answer any](answer func(context.Context, Question) (Answer, error)) operation {
	return func(ctx context.Context, encoded []byte) ([]byte, error) {
		var question Question
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&question); err != nil {
			return nil, fmt.Errorf("the agent cannot read the request: %w", err)
		}
		value, err := answer(ctx, question)
		if err != nil {
			return nil, err
		}
		return json.Marshal(value)
	}
}

func (s *server) handle(ctx context.Context, request agent.Request) agent.Response {
	response, err := s.respond(ctx, request)
	if err != nil {
		text := err.Error()
		response = agent.Response{Error: text[:min(len(text), longestError)]}
	}
	response.Version = agent.ProtocolVersion
	return response
}

func (s *server) respond(ctx context.Context, request agent.Request) (agent.Response, error) {
	if request.Version != agent.ProtocolVersion {
		return agent.Response{}, fmt.Errorf("the agent speaks version %d of the protocol, not %d", agent.ProtocolVersion, request.Version)
	}
	if request.Exchange == "" {
		return agent.Response{}, errors.New("the request names no exchange")
	}
	if request.Operation == wire.Continue {
		return s.answers.deal(request.Exchange, s.answers.take(request.Exchange), request.Offset)
	}
	operate, known := s.operations[request.Operation]
	if !known {
		return agent.Response{}, fmt.Errorf("the agent has no operation %q", request.Operation)
	}
	question, err := s.questions.gather(request)
	if err != nil || request.More {
		return agent.Response{}, err
	}
	answer, err := operate(ctx, question)
	if err != nil {
		return agent.Response{}, err
	}
	return s.answers.deal(request.Exchange, answer, 0)
}

func (s *server) survey(ctx context.Context, survey agent.Survey) (agent.Findings, error) {
	return action.Survey(ctx, survey, s.journal.Scratch())
}

// findBlob counts a damaged blob as missing, so that it is sent again.
func (s *server) findBlob(_ context.Context, hash string) (bool, error) {
	_, err := s.journal.Blob(hash)
	return err == nil, nil
}

func (s *server) putBlob(_ context.Context, content []byte) ([]byte, error) {
	hash, err := s.journal.PutBlob(content)
	if err != nil {
		return nil, err
	}
	return json.Marshal(hash)
}
