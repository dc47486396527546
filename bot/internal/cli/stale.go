package cli

import (
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/bot/internal/control"
	"github.com/hjob-project/hjob/bot/internal/doctor"
)

// warnOfOlderSettings says when an answer comes from a serve that has not read the file's latest changes.
// Otherwise a new price or cluster would seem to do nothing.
func (in *invocation) warnOfOlderSettings(c *config.Config, server *control.Client) {
	status, err := server.Status(in.ctx)
	if err != nil {
		return // the request itself reports a serve that cannot be reached
	}
	if older := doctor.OlderFile(c, status); older != "" {
		in.say("hjob: this answer comes from hjob serve, and %s", older)
	}
}
