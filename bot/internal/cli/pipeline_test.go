package cli_test

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

// gateCase is the words after "diagnose", the exit status, and a part of standard error. Without one, that is empty.
type gateCase struct {
	words  string
	status int
	says   string
}

func checkGates(t *testing.T, s *rig.Site, cases []gateCase) {
	t.Helper()
	for _, c := range cases {
		output := s.Pipe("", strings.Fields("diagnose "+c.words)...)
		isAnswered := c.status == 0 || c.status == 3
		saysWhy := strings.Contains(output.Err, c.says) && (output.Err == "") == (c.says == "")
		if output.Status != c.status || !saysWhy || isAnswered != (output.Out != "") {
			t.Errorf("diagnose %s: want %d and %q, got %+v", c.words, c.status, c.says, output)
		}
	}
}

var gatesOnFiles = []gateCase{
	{words: "healthy.jhist.gz --fail-on warning"},
	{words: "failed.txt"},
	{words: "failed.txt --fail-on critical", status: 3, says: "failed: its code threw"},
	{words: "killed.jhist.gz --fail-on CRITICAL", status: 3, says: "was killed"},
	{words: "healthy.txt healthy.jhist.gz uber.json --fail-on warning"},
	{words: "healthy.txt failed.jhist.gz --fail-on warning", status: 3, says: "job_1798187115735_0003"},
	{words: "failed.txt killed.jhist.gz --fail-on warning", status: 3, says: "was killed"},
	{words: "tez/protobuf --fail-on critical", status: 3, says: "dag_1798280455723_0003_3"},
	{words: "tez/protobuf --job 1 --fail-on critical"},

	{words: "healthy.jhist.gz --baseline uber.jhist.gz --fail-on warning", says: "a baseline of another name"},
	{words: "healthy.jhist.gz --baseline uber.jhist.gz --tolerance 50%"},
	{words: "healthy.jhist.gz --baseline uber.jhist.gz --tolerance 50% --fail-on critical", status: 3, says: "slower"},
	{words: "uber.jhist.gz --baseline healthy.jhist.gz --tolerance 0% --fail-on warning", says: "another name"},
	{words: "failed.txt --baseline killed.jhist.gz --fail-on warning", status: 3, says: "no run that succeeded"},

	{words: "healthy.txt --baseline failed.txt --fail-on warning", status: 1, says: "no run that succeeded"},
	{words: "healthy.txt --baseline tez/protobuf --fail-on warning", status: 1, says: "no good run with its name"},
	{words: "healthy.txt --baseline gone.jhist --fail-on warning", status: 1, says: "--baseline: there is no file"},
	{words: "healthy.txt gone.txt --fail-on warning", status: 1, says: "gone.txt"},
	{words: "healthy.txt --fail-on info", status: 2, says: "warning, critical"},
	{words: "healthy.txt --fail-on=", status: 2, says: "warning, critical"},
	{words: "healthy.txt --baseline= --fail-on warning", status: 2, says: "a file that exists"},
	{words: "healthy.txt --baseline - --fail-on warning", status: 2, says: "standard input"},
	{words: "healthy.txt --tolerance 5%", status: 2, says: "needs --baseline"},
	{words: "healthy.txt --baseline uber.txt --tolerance 5", status: 2, says: "such as 20%"},
}

func TestFailOnNeedsNoConfigurationAndNoStore(t *testing.T) {
	s := rig.NewSite(t, "", "")
	clear(s.Env)
	t.Chdir(recordings)
	checkGates(t, s, gatesOnFiles)

	rig.Want(t, s.Pipe("", "is orders stuck", "--fail-on", "warning").Err, "need the verb")

	text, err := os.ReadFile("failed.txt")
	if err != nil {
		t.Fatal(err)
	}
	output := s.Pipe(string(text), "diagnose", "-", "--json", "--fail-on", "warning")
	var data struct {
		Verdict string
		FailOn  struct {
			Met     bool
			Reasons []struct{ Kind, Job string }
		} `json:"fail_on"`
	}
	if err := json.Unmarshal([]byte(output.Out), &data); err != nil {
		t.Fatal(err)
	}
	reasons := data.FailOn.Reasons
	if output.Status != 3 || data.Verdict == "" || !data.FailOn.Met || len(reasons) != 1 || reasons[0].Kind != "failed" {
		t.Errorf("got %+v", output)
	}
	if _, err := os.Stat("hjob.db"); err == nil {
		t.Error("a store was made")
	}
}

func TestFailOnGivesTheSameThroughServe(t *testing.T) {
	hadoop := &replay.Cluster{AggregatesLogs: true}
	add := func(job replay.Job) string {
		job.Submit = time.Now().Add(-3 * time.Hour)
		return hadoop.Add(job).String()
	}
	quick := add(replay.Job{Name: "orders", Runs: 2 * time.Minute})
	slow := add(replay.Job{Name: "orders", Runs: 4 * time.Minute})
	skewed := add(replay.Job{Name: "clicks", Runs: time.Hour, Reduces: 20, HotReducer: 3})
	add(replay.Job{Name: "ongoing", Runs: 5 * time.Hour})
	session := hadoop.Add(replay.Job{Submit: time.Now().Add(-time.Hour), Runs: 30 * time.Minute, Queries: []replay.Job{
		{Name: "select a from orders", Runs: 10 * time.Minute},
		{Name: "select b from clicks", Runs: time.Minute, Outcome: analyzer.Killed},
	}}).Application()
	onCluster := []gateCase{
		{words: quick + " --fail-on critical"},
		{words: skewed + " --fail-on warning", status: 3, says: "(warning, "},
		{words: skewed + " --fail-on critical"},
		{words: skewed + " --fail-on warning --baseline " + skewed, says: "its baseline has too"},
		{words: slow + " --fail-on critical --baseline " + quick, status: 3, says: "4m, against 2m"},
		{words: "ongoing --fail-on critical", says: "has not ended"},
		{words: "ongo --fail-on critical", status: 1, says: "ongo"},
		{words: session + " --fail-on critical", status: 3, says: "was killed"},
		{words: session + " --job 1 --fail-on critical"},
		{words: "job_1_99 --fail-on warning", status: 1, says: "not on prod"},
		{words: quick + " --fail-on warning --baseline job_1_99", status: 1, says: "--baseline: "},
		{words: quick + " --fail-on warning --baseline orders", status: 2, says: "a run's id"},
	}
	s := rig.NewSite(t, rig.SocketMode, serveHadoop(t, hadoop))
	t.Chdir(recordings)
	checkGates(t, s, onCluster)
	s.Serve()
	checkGates(t, s, onCluster)
	checkGates(t, s, gatesOnFiles)
}

func TestThePageQuotesTheExampleDAG(t *testing.T) {
	page, pageErr := os.ReadFile("../../../docs/pipelines.md")
	dag, dagErr := os.ReadFile("../../../docs/airflow_dag.py")
	if err := errors.Join(pageErr, dagErr); err != nil {
		t.Fatal(err)
	}
	quotes := regexp.MustCompile("(?s)```python\n(.*?)```").FindAllSubmatch(page, -1)
	if len(quotes) == 0 {
		t.Fatal("the page quotes nothing")
	}
	for _, quote := range quotes {
		rig.Want(t, string(dag), string(quote[1]))
	}
}
