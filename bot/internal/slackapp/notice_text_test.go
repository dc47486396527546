package slackapp

import (
	"encoding/json"
	"testing"
)

func TestANoticeKeepsItsLabelsAndItsMail(t *testing.T) {
	for message, want := range map[string]string{
		`{"text": "Task: <http://a/log|orders>"}`: "Task: orders http://a/log",
		`{"text": "Task failed", "attachments": [{"fields": [{"title": "Task", "value": "orders"}]}]}`: "Task failed\n" +
			"Task: orders",
		`{"files": [7, {"filetype": "email", "subject": "Cron orders.sh", "plain_text": "exit 1"}]}`: "Cron orders.sh\n" +
			"exit 1",
	} {
		if got := wordsIn(json.RawMessage(message)); got != want {
			t.Errorf("%s: got %q, want %q", message, got, want)
		}
	}
}
