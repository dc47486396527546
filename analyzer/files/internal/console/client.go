package console

import (
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

var (
	stagingFolder = regexp.MustCompile(`/([^/\s]+)/\.staging/job_`)
	hadoopPath    = regexp.MustCompile(`/hadoop-(?:streaming-|common-|mapreduce-examples-)?([1-9])\.\d+\.\d+`)
)

// noteClient picks up the tool, Hadoop's version and the user, which any line may give away.
func (t *transcript) noteClient(l line) {
	t.noteTool(l)
	t.noteVersion(l)
	if l.has("/.staging/job_") {
		if match := stagingFolder.FindStringSubmatch(l.Text); match != nil {
			t.user = match[1]
		}
	}
}

func (t *transcript) noteTool(l line) {
	switch {
	case strings.HasPrefix(l.Logger, "org.apache.pig."):
		t.tool = analyzer.Pig
	case l.has("Running Sqoop version"), strings.HasSuffix(l.Logger, "portJobBase"): // Import or Export
		isBeforeJob := l.has("Sqoop") || l.has("Beginning")
		t.markOneJob(analyzer.Sqoop, isBeforeJob)
	case l.has("packageJobJar:"), strings.HasSuffix(l.Logger, "streaming.StreamJob"):
		isBeforeJob := l.has("packageJobJar:")
		t.markOneJob(analyzer.Streaming, isBeforeJob)
	case strings.HasSuffix(l.Logger, "tools.DistCp") && (l.has("Input Options") || l.has("DistCp job-id")):
		isBeforeJob := l.has("Input Options")
		t.markOneJob(analyzer.DistCp, isBeforeJob)
	case l.has("CopyMapper$Counter"), l.has("DistCp Counters"): // the heading of its own counters
		t.markOneJob(analyzer.DistCp, false)
	}
}

// markOneJob gives a tool to the next job or to the current one only: a script may run others before and after it.
func (t *transcript) markOneJob(tool analyzer.Tool, isBeforeJob bool) {
	if isBeforeJob || t.current == nil {
		t.next.tool = tool
	} else if t.current.Tool == "" && t.next.tool == "" {
		t.current.Tool = tool
	}
}

func (t *transcript) noteVersion(l line) {
	switch {
	case strings.HasSuffix(l.Logger, "mapred.JobClient") && l.has("job_"):
		t.hadoop = 1
	case l.has("Erasure Coding for path"), l.has("erasure-coded"):
		t.hadoop = 3
	case t.hadoop == 0 && l.has("/hadoop-"):
		if match := hadoopPath.FindStringSubmatch(l.Text); match != nil {
			t.hadoop = number(match[1])
		}
	}
}
