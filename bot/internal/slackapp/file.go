package slackapp

import (
	"context"

	"github.com/slack-go/slack"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/reply"
)

// SendFile gives a person a file, in a direct message. Slack shares a file only by its conversation's id, and
// posting the covering note is the way to learn that id without another scope.
func (w *Workspace) SendFile(ctx context.Context, to alert.Recipient, note reply.Reply, name, content string) error {
	conversation, _, err := w.Post(ctx, to, "", note)
	if err != nil {
		return err
	}
	_, err = w.api.UploadFileContext(ctx, slack.UploadFileParameters{
		Content:  content,
		FileSize: len(content),
		Filename: name,
		Channel:  conversation,
	})
	return explain(err)
}
