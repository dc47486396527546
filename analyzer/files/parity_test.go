package files

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hjob-project/hjob/analyzer"
)

func TestHistoryFileAgreesWithHistoryServer(t *testing.T) {
	// The recorded replies say nothing of single attempts or of a task's counters.
	options := cmp.Options{
		cmpopts.EquateEmpty(),
		cmpopts.IgnoreFields(analyzer.Job{}, "Hadoop", "AMAttempt", "Failures", "Nodes", "HostCount", "Gaps"),
		cmpopts.IgnoreFields(analyzer.Phase{}, "Shuffle", "Merge", "Redone", "Bytes", "PeakMemory", "Typical"),
		cmpopts.IgnoreFields(analyzer.Task{}, "Work", "Attempts"),
	}
	for _, name := range recordings {
		t.Run(name, func(t *testing.T) {
			served, read := readOne(t, "testdata/"+name+".json"), readOne(t, "testdata/"+name+".jhist.gz")
			for _, tasks := range [][]analyzer.Task{read.Maps.Tasks, read.Reduces.Tasks, served.Maps.Tasks, served.Reduces.Tasks} {
				for i := range tasks {
					// The server calls a killed task failed, and starts one that never ran at -1.
					tasks[i].Start = max(tasks[i].Start, 0)
					if tasks[i].State == analyzer.Killed {
						tasks[i].State = analyzer.Failed
					}
				}
			}
			if diff := cmp.Diff(served, read, options); diff != "" {
				t.Errorf("-server +file:\n%s", diff)
			}
		})
	}
}

func TestConsoleAgreesWithHistoryFile(t *testing.T) {
	for _, name := range recordings {
		t.Run(name, func(t *testing.T) {
			history, printed := readOne(t, "testdata/"+name+".jhist.gz"), readOne(t, "testdata/"+name+".txt")
			facts := func(j *analyzer.Job) []any {
				return []any{
					j.ID, j.Engine, j.Hadoop, j.User, j.State, j.Uber, j.Diagnostics,
					j.Maps.Total, j.Maps.FailedAttempts, j.Maps.KilledAttempts,
				}
			}
			if diff := cmp.Diff(facts(history), facts(printed)); diff != "" {
				t.Errorf("-history +console:\n%s", diff)
			}
			// The client hears of the start and the end by polling.
			if printed.Start.Sub(history.Start).Abs() > 3*time.Second || printed.Finish.Sub(history.Finish).Abs() > 3*time.Second {
				t.Errorf("console ran from %v to %v, history from %v to %v", printed.Start, printed.Finish, history.Start, history.Finish)
			}
			if history.State != analyzer.Succeeded {
				return
			}
			if diff := cmp.Diff(history.Counters, printed.Counters); diff != "" || printed.Reduces.Total != history.Reduces.Total {
				t.Errorf("%d reducers, want %d; -history +console:\n%s", printed.Reduces.Total, history.Reduces.Total, diff)
			}
		})
	}
}

func TestHistoryFileKeepsAttempts(t *testing.T) {
	failed := readOne(t, "testdata/failed.jhist.gz")
	want := analyzer.FailedAttempt{
		ID: "attempt_1798187115735_0003_m_000000_3", Host: "localhost", Container: "container_1798187115735_0003_01_000005",
		Error: "Error: java.lang.IllegalStateException: row 7 is not a number\n" + strings.Join([]string{
			"\tat hjob.cluster.Faults$Maps.setup(Faults.java:70)",
			"\tat org.apache.hadoop.mapreduce.Mapper.run(Mapper.java:142)",
			"\tat org.apache.hadoop.mapred.MapTask.runNewMapper(MapTask.java:800)",
			"\tat org.apache.hadoop.mapred.MapTask.run(MapTask.java:348)",
			"\tat org.apache.hadoop.mapred.YarnChild$2.run(YarnChild.java:178)",
			"\tat java.base/java.security.AccessController.doPrivileged(AccessController.java:712)",
			"\tat java.base/javax.security.auth.Subject.doAs(Subject.java:439)",
			"\tat org.apache.hadoop.security.UserGroupInformation.doAs(UserGroupInformation.java:1953)",
			"\tat org.apache.hadoop.mapred.YarnChild.main(YarnChild.java:172)",
		}, "\n"),
	}
	if len(failed.Failures) != 4 || failed.Failures[0] != want {
		t.Errorf("failures = %+v, want 4, the first %+v", failed.Failures, want)
	}
	if killed := readOne(t, "testdata/killed.jhist.gz"); killed.AMAttempt != 2 {
		t.Errorf("AMAttempt = %d, want 2", killed.AMAttempt)
	}
	healthy := readOne(t, "testdata/healthy.jhist.gz")
	var sum analyzer.Work
	for _, task := range healthy.Reduces.Tasks {
		sum.Bytes, sum.Groups = sum.Bytes+task.Work.Bytes, sum.Groups+task.Work.Groups
		if a := task.Last(); a.Start >= a.ShuffleFinish || a.ShuffleFinish > a.MergeFinish || a.MergeFinish > a.Finish {
			t.Errorf("the stages of %+v are out of order", a)
		}
	}
	if sum.Bytes != healthy.Counters["REDUCE_SHUFFLE_BYTES"] || sum.Groups != healthy.Counters["REDUCE_INPUT_GROUPS"] {
		t.Errorf("the reducers' work sums to %+v, which is not the job's", sum)
	}
}
