package slackapp

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/hjob-project/hjob/bot/internal/blockkit"
	"github.com/hjob-project/hjob/bot/internal/chart"
	"github.com/hjob-project/hjob/bot/internal/deliver"
	"github.com/hjob-project/hjob/commands/reply"
)

const (
	// answerTries is how many posts a response URL takes, refused ones included.
	answerTries = 5
	// triesWithChart gives Slack time to process an upload. Until it has, it refuses a message that shows it.
	triesWithChart = 3
)

// answer sends a reply to someone who is waiting. It tries again after a failure that may pass, and gives up the
// chart and then the blocks if Slack refuses them.
func (w *Workspace) answer(ctx context.Context, r reply.Reply, send sender) error {
	options := blockkit.Options{ImageID: w.uploadChart(ctx, r)}
	for try := 1; ; try++ {
		err := send(ctx, blockkit.Render(r, options))
		if err == nil || try == answerTries || errors.Is(err, ErrToken) {
			return err
		}
		if errors.Is(err, deliver.ErrUndeliverable) && !w.mendRefusal(&options, err) {
			return err
		}
		// Whatever went wrong, the last tries go without the chart.
		if try >= triesWithChart {
			options.ImageID = ""
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pauseAfter(try, err)):
		}
	}
}

// mendRefusal reports whether a reply that Slack refused is worth another try, and makes it plain text if it must be.
func (w *Workspace) mendRefusal(options *blockkit.Options, err error) bool {
	hasChart := options.ImageID != ""
	if hasChart {
		return strings.HasPrefix(code(err), "invalid_") // Slack may not have processed the chart yet
	}
	if options.Plain || !w.needsPlainText(err) {
		return false
	}
	options.Plain = true
	return true
}

// pauseAfter returns the wait that Slack asks for, or else one that grows with each try.
func pauseAfter(try int, err error) time.Duration {
	if asked, ok := errors.AsType[deliver.RetryAfter](err); ok {
		return time.Duration(asked)
	}
	return time.Duration(try) * time.Second
}

// uploadChart returns the file id of the reply's chart, or nothing if it has none or the upload fails.
func (w *Workspace) uploadChart(ctx context.Context, r reply.Reply) string {
	picture := r.Chart()
	if picture == nil {
		return ""
	}
	id, err := w.upload(ctx, picture)
	if err != nil {
		w.log.WithError(err).Warn("replying without the chart")
		return ""
	}
	return id
}

func (w *Workspace) upload(ctx context.Context, picture *reply.Chart) (string, error) {
	png, err := chart.PNG(picture)
	if err != nil {
		return "", err
	}
	file, err := w.api.UploadFileContext(ctx, slack.UploadFileParameters{
		Reader:   bytes.NewReader(png),
		FileSize: len(png),
		Filename: "chart.png",
		AltTxt:   picture.Alt,
	})
	if err != nil {
		return "", explain(err)
	}
	return file.ID, nil
}
