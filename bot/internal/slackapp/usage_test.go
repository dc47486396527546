package slackapp_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
)

func TestTheReportAndItsSpreadsheetGoOnlyToThoseAllowed(t *testing.T) {
	const settings = `error_text = "owners"
[access]
channels = ["CGENERAL"]
[costs]
gib_hour = 2
currency = "EUR"
`
	inBothModes(t, settings, func(t *testing.T, w world) {
		for _, typed := range []string{"report", "usage --csv"} {
			rig.Want(t, w.Say(rig.Bo, rig.Queue, typed).Visible(), "does not answer in this channel", "!EUR")
		}
		if files := w.Slack.Files(); len(files) > 0 {
			t.Fatalf("%s was uploaded", files[0].Name)
		}

		rig.Want(t, w.Say(rig.Ana, rig.General, "report").Visible(), "EUR", "Waste by owner", hostile+" failed", "row 4111")
		rig.Want(t, w.Say(rig.Bo, rig.General, "report").Visible(), hostile+" failed", "!4111")
		shared := w.Say(rig.Ana, rig.General, "report --share")
		rig.Want(t, shared.Visible()+string(shared.Blocks), "!4111", `"type":"image"`)
		if len(shared.Notifies()) > 0 {
			t.Error(shared.Notifies())
		}

		rig.Want(t, w.Say(rig.Bo, rig.General, "usage --by job --csv").Visible(), "in a direct message")
		files := w.Slack.Files()
		sheet := files[len(files)-1]
		rows, err := csv.NewReader(bytes.NewReader(sheet.Bytes)).ReadAll()
		if err != nil || len(rows) != 3 || rows[1][0] != "orders" || !strings.HasSuffix(sheet.Name, ".csv") {
			t.Errorf("%s: %q, %v", sheet.Name, rows, err)
		}
		if inTerminal := w.Run("usage", "--by", "job", "--csv"); inTerminal != string(sheet.Bytes) {
			t.Errorf("a terminal gets another table from hjob serve:\n%s", inTerminal)
		}
		messages := w.Slack.Messages()
		hasSheet := func(m fakeslack.Message) bool { return slices.Contains(m.FileIDs, sheet.ID) }
		if i := slices.IndexFunc(messages, hasSheet); i < 0 || !strings.HasPrefix(messages[i].Channel, "D") {
			t.Errorf("the file is in no direct message: %d", i)
		}
	})
}
