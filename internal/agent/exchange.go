package agent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", wire.MaxBodySize>>20)

// ask takes a question and an answer of the types that package wire gives for the operation.
func (c *Client) ask(ctx context.Context, operation string, question, answer any) error {
	encoded, err := json.Marshal(question)
	if err != nil {
		return err
	}
	return c.askEncoded(ctx, operation, encoded, answer)
}

func (c *Client) askEncoded(ctx context.Context, operation string, question []byte, answer any) error {
	encoded, err := c.exchange(ctx, operation, question)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, answer)
}

// exchange sends a question in chunks, and returns the whole answer as it came.
func (c *Client) exchange(ctx context.Context, operation string, question []byte) ([]byte, error) {
	if len(question) > wire.MaxBodySize {
		return nil, errTooLarge
	}
	exchange := rand.Text()
	first, err := c.send(ctx, exchange, operation, question)
	if err != nil {
		return nil, err
	}
	return c.receive(ctx, exchange, first)
}

// send returns the response to the question's last chunk, which starts the answer.
func (c *Client) send(ctx context.Context, exchange, operation string, question []byte) (Response, error) {
	for offset := 0; ; offset += wire.ChunkSize {
		chunk, more := wire.Chunk(question, offset)
		response, err := c.call(ctx, Request{Exchange: exchange, Operation: operation, Offset: offset, Data: chunk, More: more})
		if err != nil || !more {
			return response, err
		}
	}
}

func (c *Client) receive(ctx context.Context, exchange string, response Response) ([]byte, error) {
	answer := response.Data
	for response.More {
		if len(response.Data) == 0 || len(answer) > wire.MaxBodySize {
			return nil, errors.New("the agent's answer has no end")
		}
		var err error
		response, err = c.call(ctx, Request{Exchange: exchange, Operation: wire.Continue, Offset: len(answer)})
		if err != nil {
			return nil, err
		}
		answer = append(answer, response.Data...)
	}
	return answer, nil
}

func (c *Client) call(ctx context.Context, request Request) (Response, error) {
	request.Version = ProtocolVersion
	response, err := c.transport.Call(ctx, request)
	switch {
	case err != nil:
		return Response{}, err
	case response.Version != ProtocolVersion:
		return Response{}, fmt.Errorf("the agent speaks version %d of the protocol, not %d; use the lipari-agent that came with this lipari",
			response.Version, ProtocolVersion)
	case response.Error != "":
		return Response{}, errors.New(response.Error)
	}
	return response, nil
}
