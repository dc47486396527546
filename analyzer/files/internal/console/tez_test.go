package console

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hjob-project/hjob/analyzer"
)

func TestTheIDsOfAQueryOnTez(t *testing.T) {
	const (
		first   = "hive_20260302120000_40baf3d6-317c-40a4-ab80-ed95875e2121"
		second  = "hive_20260302120500_f1c00c7c-a5b6-4c42-9ff6-5d28db09de06"
		running = "INFO  : Status: Running (Executing on YARN cluster with App id application_1710000000000_0007)\n"
		done    = "INFO  : Status: DAG finished successfully in 8.49 seconds\n"
		failed  = "ERROR : Status: Failed\nERROR : Vertex failed, vertexName=Map 1, " +
			"vertexId=vertex_1710000000000_0007_12_00, diagnostics=[java.io.IOException: no splits]\n"
	)
	executing := func(id string) string { return "INFO  : Executing command(queryId=" + id + "): select a from t\n" }
	tests := map[string]struct{ text, want string }{
		"Beeline": {
			text: executing(first) + running + done,
			want: "job_1710000000000_0007 " + first + " SUCCEEDED",
		},
		"two queries of a session": {
			text: "Query ID = " + first + "\n" + running + done + "Query ID = " + second + "\n" + running + failed,
			want: "job_1710000000000_0007 " + first + " SUCCEEDED; dag_1710000000000_0007_12 " + second + " FAILED",
		},
		"a logged DAG": {
			text: executing(first) + "INFO  : HS2 Host: [h], Query ID: [" + first + "], " +
				"Dag ID: [dag_1710000000000_0007_3], DAG Session ID: [application_1710000000000_0007]\n" + running + done,
			want: "dag_1710000000000_0007_3 " + first + " SUCCEEDED",
		},
		"only the error": {
			text: executing(second) + failed,
			want: "dag_1710000000000_0007_12 " + second + " FAILED",
		},
		"an id that was cut": {
			text: executing(second) + running + failed[:strings.Index(failed, "2_00")],
			want: "job_1710000000000_0007 " + second,
		},
	}
	for name, test := range tests {
		var got []string
		for _, job := range Read(test.text) {
			got = append(got, fmt.Sprint(job.ID, " ", job.QueryID, " ", job.State))
		}
		if !strings.HasPrefix(strings.Join(got, "; "), test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestEachDAGOfAQueryHasItsOwnResult(t *testing.T) {
	const queryID = "hive_20260302120000_0b7c1f5e-3a52-4c0e-9d11-000000000001"
	dag := func(number, outcome string) string {
		return "INFO  : Executing command(queryId=" + queryID + "): select 1\n" +
			"INFO  : Query ID: [" + queryID + "], Dag ID: [dag_1700000000000_0001_" + number + "]\n" +
			"INFO  : Status: Running (Executing on YARN cluster with App id application_1700000000000_0001)\n" +
			outcome + "INFO  : Completed executing command(queryId=" + queryID + "); Time taken: 2 seconds\n"
	}
	text := dag("1", "ERROR : Status: Failed\n") + dag("2", "ERROR : Status: Killed\n") +
		dag("3", "ERROR : FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.MoveTask\n") +
		dag("4", "")
	var got []analyzer.State
	for _, job := range Read(text) {
		got = append(got, job.State)
	}
	want := []analyzer.State{analyzer.Failed, analyzer.Killed, analyzer.Failed, analyzer.Succeeded}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
