package agent

import "context"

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
