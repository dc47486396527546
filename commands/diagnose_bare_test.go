package commands

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

func TestHadoopIsNotBlamedForTheSilenceOfARowOfCSV(t *testing.T) {
	row := finished(1, "orders", "ana")
	row.State = analyzer.Failed
	row.Submit = time.Time{}
	recorded := finished(2, "billing", "ana")
	recorded.State = analyzer.Failed
	recorded.Submit = recorded.Start

	env := newEnv(t, row, recorded)
	want(t, say(t, env, terminal, "diagnose orders"), "failed, and hjob has no record of why", "!Hadoop reported")
	want(t, say(t, env, terminal, "diagnose billing"), "not in what Hadoop reported")
}
