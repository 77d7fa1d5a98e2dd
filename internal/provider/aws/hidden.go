package aws

import "unsafe"

// A hidden points to one of the SDK's clients without naming its type in a field.
//
// In a program that uses text/template, the linker keeps every exported method of each type that
// reflection could reach. For these clients that is thousands of operations, and half of the
// program. So never put a client in a field or in an interface: call it through get.
type hidden[Client any] struct{ client unsafe.Pointer }

func hide[Client any](client *Client) hidden[Client] { return hidden[Client]{unsafe.Pointer(client)} }

func (h hidden[Client]) get() *Client { return (*Client)(h.client) }
