package files

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer/internal/sparklog"
	"github.com/hjob-project/hjob/analyzer/internal/tezlog"
	"github.com/hjob-project/hjob/analyzer/units"
)

// limit is the most that is read of a format, once unpacked.
type limit struct {
	bytes int64
	of    string
	fix   string
}

const maxTextBytes = 16 << 20

var (
	textLimit    = limit{bytes: maxTextBytes, of: "text", fix: "cut it down to the lines about the job"}
	logsLimit    = limit{bytes: 8 << 30, of: "container logs", fix: "save one container's, with -containerId"}
	replyLimit   = limit{bytes: 256 << 20, of: "a REST reply", fix: "save the replies for one job"}
	historyLimit = limit{bytes: 8 << 30, of: "a history file", fix: "diagnose the job by its id instead"}
	confLimit    = limit{bytes: 64 << 20, of: "a job's settings", fix: "move it away from the history file"}
	tableLimit   = limit{bytes: 256 << 20, of: "a table of runs", fix: "split it, with the header in each part"}

	tezLimit = limit{bytes: tezlog.MaxBytes, of: "a Tez history file", fix: "diagnose the query by its id instead"}

	eventLogLimit = limit{
		bytes: sparklog.MaxBytes,
		of:    "a Spark event log",
		fix:   "diagnose the application by its id instead",
	}
)

func (l limit) exceeded() error {
	return fmt.Errorf("this is over %s, the limit for %s; %s", units.Memory(l.bytes), l.of, l.fix)
}
