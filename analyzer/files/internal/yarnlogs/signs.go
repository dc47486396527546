package yarnlogs

import (
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

// program is one that an engine runs in a container, known by its launch script or the start of its log.
type program struct {
	sign   string
	engine analyzer.Engine
	master bool
}

var programs = []program{
	{sign: "MRAppMaster", engine: analyzer.MapReduce, master: true},
	{sign: "mapred.YarnChild", engine: analyzer.MapReduce},
	{sign: "DAGAppMaster", engine: analyzer.Tez, master: true},
	{sign: "TezChild", engine: analyzer.Tez},
	{sign: "spark.deploy.yarn.ApplicationMaster", engine: analyzer.Spark, master: true},
	{sign: "spark.deploy.yarn.ExecutorLauncher", engine: analyzer.Spark, master: true},
	{sign: "ApplicationMaster: ApplicationAttemptId", engine: analyzer.Spark, master: true},
	{sign: "Final app status", engine: analyzer.Spark, master: true},
	{sign: "CoarseGrainedExecutorBackend", engine: analyzer.Spark},
	{sign: "org.apache.spark.", engine: analyzer.Spark},
	{sign: "pyspark", engine: analyzer.Spark},
}

var (
	taskAttempt = regexp.MustCompile(`attempt_\d+_\d+_[mr]_\d+_\d+`)
	userExport  = regexp.MustCompile(`^export USER="([\w.@-]+)"`)
)

// noteSigns picks up the engine, the user, and what ran in the container.
func (r *reader) noteSigns(line string) {
	const linesSearched = 300
	r.open.lines++
	isScript := r.open.name == "launch_container.sh"
	if isScript {
		if match := userExport.FindStringSubmatch(line); match != nil {
			r.user = match[1]
		}
	}
	// The rest of a script, and the list of a folder, name every jar that is at hand.
	isStartOfLog := r.open.isLog() && r.open.lines <= linesSearched
	isCommand := isScript && strings.HasPrefix(line, "exec ")
	if !isStartOfLog && !isCommand {
		return
	}
	for _, p := range programs {
		if !strings.Contains(line, p.sign) {
			continue
		}
		// One engine may run another, as Oozie's launcher does, so the first master's decides.
		if r.engine == "" || (p.master && !r.hasMastersEngine) {
			r.engine = p.engine
		}
		if p.master {
			r.hasMastersEngine = true
			r.current.master = true
		}
		break
	}
	if r.engine == analyzer.MapReduce && !r.current.master && r.current.task == "" {
		if at := strings.Index(line, "attempt_"); at >= 0 {
			r.current.task = taskAttempt.FindString(line[at:])
		}
	}
}
