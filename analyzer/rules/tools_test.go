package rules

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	mapClassKey = "mapreduce.job.map.class"
	formatKey   = "mapreduce.job.inputformat.class"
	mapMBKey    = "mapreduce.map.memory.mb"
	largestKey  = "yarn.scheduler.maximum-allocation-mb"
)

// What marks a job as each tool's.
var (
	hive3 = properties{
		"hive.query.id": "q",
		formatKey:       "org.apache.hadoop.hive.ql.io.CombineHiveInputFormat",
	}
	hive4       = with(hive3, properties{"hive.scheduled.queries.executor.enabled": "true"})
	loneHive    = with(hive3, properties{"mapreduce.workflow.node.name": "Stage-1"})
	pig         = properties{"pig.script.id": "s"}
	sqoopImport = properties{mapClassKey: "org.apache.sqoop.mapreduce.TextImportMapper"}
	sqoopExport = properties{
		mapClassKey: "org.apache.sqoop.mapreduce.TextExportMapper",
		formatKey:   "org.apache.sqoop.mapreduce.ExportInputFormat",
	}
	distCp    = properties{mapClassKey: "org.apache.hadoop.tools.mapred.CopyMapper"}
	launcher  = properties{"mapred.mapper.class": "org.apache.oozie.action.hadoop.LauncherMapper"}
	cascading = properties{"cascading.flow.step.num": "2", formatKey: "cascading.tap.hadoop.io.MultiInputFormat"}
	streaming = properties{"stream.map.streamprocessor": "cat", formatKey: oldTextFormat}
)

func with(lists ...properties) properties {
	all := properties{}
	for _, list := range lists {
		maps.Copy(all, list)
	}
	return all
}

func inOozieAction(j *analyzer.Job) { j.Name = "oozie:action:T=map-reduce:W=daily:A=load:ID=1-oozie-W" }

// The patterns are written from each tool's source, and on purpose not from the profile's table.
func TestEveryRuleGivesEveryToolOnlyWhatItObeys(t *testing.T) {
	const (
		option   = `-D \S+=.+`
		property = `<property><name>[\w.-]+</name><value>[^<]+</value></property>`
		compress = `fileoutputformat\.compress[= <]`
		hiveBad  = `job\.reduces=\d|mapreduce\.reduce\.speculative|` + compress
	)
	tools := map[string]struct {
		marks   properties
		change  func(*analyzer.Job)
		mapOnly bool
		form    string // of each line
		never   string
	}{
		"jar":          {form: option + `|--split-by COLUMN`, never: `hive\.|pig\.|oozie|split-by`},
		"streaming":    {marks: streaming, form: option + `|-inputformat \S+`, never: `hive\.|pig\.`},
		"Hive 3":       {marks: hive3, form: `SET \S+=.+;`, never: hiveBad},
		"Hive, alone":  {marks: loneHive, form: `SET \S+=.+;`, never: hiveBad},
		"Hive 4":       {marks: hive4, form: `SET \S+=.+;`, never: hiveBad + `|speculative`},
		"Pig":          {marks: pig, form: `SET \S+ '.+';|PARALLEL \d+`, never: `job\.reduces|default_parallel|` + compress},
		"Cascading":    {marks: cascading, form: option + `|pipe\..*`, never: `-D \S+job\.reduces|split\.maxsize`},
		"Oozie action": {change: inOozieAction, form: property, never: `oozie\.launcher`},
		"Sqoop import": {
			marks: sqoopImport, mapOnly: true,
			form:  option + `|--num-mappers \d+|--compress|--compression-codec \S+|--split-by COLUMN`,
			never: `split\.m|job\.maps|speculative=true|fileoutputformat`,
		},
		"Sqoop export": {
			marks: sqoopExport, mapOnly: true,
			form:  option + `|--num-mappers \d+|--compress|--compression-codec \S+`,
			never: `split\.m|job\.maps|speculative=true`,
		},
		"DistCp": {
			marks: distCp, mapOnly: true,
			form:  option + `|-m \d+|-strategy dynamic`,
			never: `split\.m|job\.maps|speculative|fileoutputformat`,
		},
		"Oozie launcher": {
			marks: launcher, mapOnly: true,
			form:  property,
			never: `<name>(mapreduce\.(map|input|output)|yarn)\.|job\.maps|speculative`,
		},
	}
	for name, tool := range tools {
		form := regexp.MustCompile(`^(` + tool.form + `)$`)
		never := regexp.MustCompile(tool.never)
		checked := 0
		for _, s := range slices.Concat(plainSpecs(), failingSpecs()) {
			s.properties = with(s.properties, tool.marks)
			if tool.mapOnly {
				s.reduces = nil
				s.overall = maps.Clone(s.overall)
				delete(s.overall, "NUM_KILLED_REDUCES")
			}
			job := s.job()
			if tool.change != nil {
				tool.change(job)
			}
			for _, f := range diagnose(t, job).Findings {
				if f.Action == "" {
					t.Errorf("%s: %s has no action", name, f.Rule)
				}
				for _, line := range f.Lines {
					checked++
					if !form.MatchString(line) || never.MatchString(line) {
						t.Errorf("%s: %s says %s", name, f.Rule, line)
					}
				}
			}
		}
		if checked < 10 {
			t.Errorf("%s got only %d lines", name, checked)
		}
	}
}

// plainSpecs are jobs of no tool that set off each rule in turn.
func plainSpecs() []spec {
	var specs []spec
	for _, c := range tuningCases() {
		if job := c.spec.job(); job.Tool == "" && job.Hadoop != 1 {
			specs = append(specs, c.spec)
		}
	}
	oneLargeMap := append(slices.Clone(someMaps), group{n: 1, time: time.Hour, work: work{Bytes: 9 * gb}})
	return append(specs, spec{maps: oneLargeMap}, spec{maps: someMaps, reduces: fewSmall, overall: killedReducers})
}

var (
	fewSmall       = []group{{n: 8, time: 50 * time.Second, work: work{Bytes: gb}}}
	killedReducers = counters{"NUM_KILLED_REDUCES": 15}
)

const killedAt12GiB = "Container [pid=7,containerID=container_1_0001_01_000004] is running beyond physical memory " +
	"limits. Current usage: 12.1 GB of 12 GB physical memory used; 14 GB of 25.2 GB virtual memory used."

func failing(text string, conf properties) spec {
	return spec{maps: someMaps[:1], properties: conf, change: func(j *analyzer.Job) {
		j.State = analyzer.Failed
		j.Maps.Tasks[0].Attempts[0].State = analyzer.Failed
		j.Maps.Tasks[0].Attempts[0].Error = text
	}}
}

func failingSpecs() []spec {
	var specs []spec
	for _, text := range []string{
		killedAt12GiB,
		"Error: Java heap space",
		"AttemptID:attempt_1_0001_m_000000_0 Timed out after 600 secs",
		"is running beyond virtual memory limits. Current usage: 1 GB of 2 GB physical memory used; " +
			"5 GB of 4.2 GB virtual memory used.",
		"MAP capability required is more than the supported max container capability in the cluster. " +
			"Killing the Job. mapResourceRequest: <memory:9000, vCores:1> maxContainerCapability:<memory:8192, vCores:4>",
	} {
		specs = append(specs, failing(text, nil))
	}
	return specs
}

func TestAdviceForEachTool(t *testing.T) {
	var (
		oneReducer   = []group{{n: 1, time: 5 * time.Minute, work: work{Bytes: 4700 * mb}}}
		tinyReducers = []group{{n: 40, time: 8 * time.Second, work: work{Bytes: mb}}}
		largeOnes    = []group{{n: 4, time: 20 * time.Minute, work: work{Bytes: 4 * gb}}}
		oneSmallMap  = []group{{n: 1, time: 5 * time.Minute, work: work{Bytes: 40 * mb}}}
		smallFiles   = []group{{n: 100, time: 5 * time.Second, work: work{Bytes: mb / 10}}}
		idleMemory   = []group{{n: 400, time: 5 * time.Minute, work: work{Bytes: 256 * mb, Memory: gb}}}
		largeMaps8G  = properties{mapMBKey: "8192", hadoop3: "0.8"}
		raisedMinima = properties{maxSplitKey: "4000000000", nodeSplitKey: "4000000000", rackSplitKey: "4000000000"}
		slowReducer  = append(slices.Clone(fewSmall), group{n: 1, time: 20 * time.Minute, work: work{Bytes: gb}})
	)
	stage := func(s spec) []*analyzer.Job {
		s.properties = with(hive3, s.properties)
		job := s.job()
		job.ID.Number = 2
		return []*analyzer.Job{job}
	}
	bigJoin := stage(spec{
		maps:    []group{{n: 400, time: time.Minute, work: work{Bytes: 256 * mb, Memory: 6 * gb}}},
		reduces: []group{{n: 400, time: 10 * time.Minute, work: work{Bytes: gb}}},
	})
	lightStage := stage(spec{maps: []group{{n: 1, time: 9 * time.Second, work: work{Bytes: mb, Memory: gb / 2}}}})

	tests := map[string]struct {
		rule   string
		spec   spec
		others []*analyzer.Job
		lines  string
		says   string
	}{
		"Hive scales its reducers": {
			rule:  "too-few-reducers",
			spec:  spec{maps: someMaps, reduces: oneReducer, properties: with(hive3, properties{hiveBytesKey: "20000000000"})},
			lines: "SET hive.exec.reducers.bytes.per.reducer=1400000000; SET mapreduce.job.reduces=-1;",
			says:  "applies to every job of the query",
		},
		"a count that was set is lifted, and other stages keep Hive's sizing": {
			rule:  "too-few-reducers",
			spec:  spec{maps: someMaps, reduces: oneReducer, properties: hive3},
			lines: "SET hive.exec.reducers.bytes.per.reducer=256000000; SET mapreduce.job.reduces=-1;",
			says:  "Use about 40 reducers",
		},
		"a count that the plan fixed": {
			rule:   "too-few-reducers",
			spec:   spec{maps: someMaps, reduces: oneReducer, properties: hive3},
			others: bigJoin,
			says:   "the query itself decides it",
		},
		"Hive's limit on reducers": {
			rule: "too-few-reducers",
			spec: spec{
				maps:       someMaps,
				reduces:    []group{{n: 2, time: 5 * time.Minute, work: work{Bytes: 2350 * mb}}},
				properties: with(loneHive, properties{hiveMostKey: "2"}),
			},
			lines: "SET hive.exec.reducers.bytes.per.reducer=1400000000; SET hive.exec.reducers.max=8;",
		},
		"columnar files hold more than was read": {
			rule: "too-few-reducers",
			spec: spec{
				maps:       []group{{n: 4, time: 30 * time.Second, work: work{Bytes: 10 * mb}}},
				reduces:    []group{{n: 4, time: 20 * time.Minute, work: work{Bytes: gb}}},
				properties: loneHive,
			},
			lines: "SET hive.exec.reducers.bytes.per.reducer=58000000;",
		},
		"ORDER BY and count(distinct)": {
			rule: "too-few-reducers",
			spec: spec{maps: someMaps, reduces: oneReducer, properties: hive3, change: func(j *analyzer.Job) {
				j.TotalOrder = true
			}},
			says: "in place of count(distinct), count the rows of a GROUP BY",
		},
		"a small stage that is the whole query": {
			rule:  "small-reducers",
			spec:  spec{maps: someMaps, reduces: tinyReducers, properties: loneHive},
			lines: "SET hive.exec.reducers.bytes.per.reducer=20000000000;",
		},
		"a small stage among unknown ones": {
			rule: "small-reducers",
			spec: spec{maps: someMaps, reduces: tinyReducers, properties: hive3},
			says: "hjob has not seen its other jobs",
		},
		"a small stage beside a big join": {
			rule:   "small-reducers",
			spec:   spec{maps: someMaps, reduces: tinyReducers, properties: hive3},
			others: bigJoin,
			says:   "job_1_0002 would go from 400 reducers to 6",
		},
		"a small stage beside a light one": {
			rule:   "small-reducers",
			spec:   spec{maps: someMaps, reduces: tinyReducers, properties: hive3},
			others: lightStage,
			lines:  "SET hive.exec.reducers.bytes.per.reducer=1024000000;",
			says:   "Use about 10 reducers",
		},
		"large Hive maps lower the minimums too": {
			rule: "large-maps",
			spec: spec{maps: largeOnes, properties: with(hive3, raisedMinima)},
			lines: "SET " + maxSplitKey + "=999292928; SET " + nodeSplitKey + "=999292928; " +
				"SET " + rackSplitKey + "=999292928;",
		},
		"minimums that are low stay": {
			rule:  "large-maps",
			spec:  spec{maps: largeOnes, properties: with(hive3, properties{nodeSplitKey: "1", rackSplitKey: "1"})},
			lines: "SET " + maxSplitKey + "=999292928;",
		},
		"tiny splits could swamp an unknown stage": {
			rule: "large-maps",
			spec: spec{maps: oneSmallMap, properties: hive3},
			says: "hjob has not seen its other jobs",
		},
		"combining small files does not lower the cap": {
			rule: "small-maps",
			spec: spec{maps: smallFiles, properties: hive3},
			lines: "SET " + maxSplitKey + "=256000000; SET " + nodeSplitKey + "=256000000; " +
				"SET " + rackSplitKey + "=256000000;",
		},
		"memory that another stage needs": {
			rule:   "oversized-containers",
			spec:   spec{maps: idleMemory, properties: with(hive3, largeMaps8G)},
			others: bigJoin,
			says:   "job_1_0002 had a map that held 5.6 GiB",
		},
		"memory that no stage needs": {
			rule:   "oversized-containers",
			spec:   spec{maps: idleMemory, properties: with(hive3, largeMaps8G)},
			others: lightStage,
			lines:  "SET mapreduce.map.java.opts=-Xmx1228m; SET mapreduce.map.memory.mb=1536;",
		},
		"memory in an unknown Pig script": {
			rule: "oversized-containers",
			spec: spec{maps: idleMemory, properties: with(pig, largeMaps8G)},
			says: "if no other job of the script would suffer",
		},
		"Hive's key for speculation": {
			rule:  "speculation",
			spec:  spec{maps: someMaps, reduces: fewSmall, overall: killedReducers, properties: hive3},
			lines: "SET hive.mapred.reduce.tasks.speculative.execution=false;",
		},
		"Hive 4 never speculates": {
			rule: "time-skew",
			spec: spec{
				maps:       someMaps,
				reduces:    slowReducer,
				properties: with(hive4, properties{"mapreduce.reduce.speculative": "false"}),
			},
			says: "Look at that task's log",
		},
		"Sqoop export": {
			rule:  "large-maps",
			spec:  spec{maps: largeOnes, properties: sqoopExport},
			lines: "--num-mappers 10",
		},
		"DistCp": {
			rule:  "large-maps",
			spec:  spec{maps: largeOnes, ofMaps: counters{"MAP_INPUT_RECORDS": 900}, properties: distCp},
			lines: "-m 16",
		},
		"DistCp of a few files": {
			rule: "large-maps",
			spec: spec{maps: largeOnes, ofMaps: counters{"MAP_INPUT_RECORDS": 4}, properties: distCp},
			says: "-blocksperchunk",
		},
		"streaming takes a number of maps": {
			rule:  "large-maps",
			spec:  spec{maps: largeOnes, properties: streaming},
			lines: "-D mapreduce.job.maps=16",
		},
		"streaming takes -D before its own options": {
			rule: "small-maps",
			spec: spec{maps: smallFiles, properties: streaming},
			lines: "-D " + maxSplitKey + "=10485760 -D stream.map.input.ignoreKey=true " +
				"-inputformat org.apache.hadoop.mapred.lib.CombineTextInputFormat",
		},
		"an Oozie launcher": {
			rule: "failure",
			spec: failing("Error: Java heap space", with(launcher, properties{mapMBKey: "1024"})),
			lines: "<property><name>oozie.launcher.mapreduce.map.java.opts</name><value>-Xmx1638m</value></property> " +
				"<property><name>oozie.launcher.mapreduce.map.memory.mb</name><value>2048</value></property>",
		},
		"a container over the client's limit": {
			rule:  "failure",
			spec:  failing(killedAt12GiB, properties{mapMBKey: "12288", largestKey: "8192"}),
			lines: "-D mapreduce.map.java.opts=-Xmx18432m -D mapreduce.map.memory.mb=24576",
			says:  "does not know how large a container the cluster allows",
		},
		"only the error shows that the limit is wrong": {
			rule:  "failure",
			spec:  failing(killedAt12GiB, properties{largestKey: "8192"}),
			lines: "-D mapreduce.map.java.opts=-Xmx18432m -D mapreduce.map.memory.mb=24576",
		},
		"a heap over the client's limit": {
			rule:  "failure",
			spec:  failing("Error: Java heap space", properties{mapMBKey: "12288", largestKey: "8192"}),
			lines: "-D mapreduce.map.java.opts=-Xmx19660m -D mapreduce.map.memory.mb=24576",
		},
		"a limit that a site has set": {
			rule:  "failure",
			spec:  failing(killedAt12GiB, properties{mapMBKey: "12288", largestKey: "16384"}),
			lines: "-D mapreduce.map.java.opts=-Xmx12288m -D mapreduce.map.memory.mb=16384",
		},
	}
	for name, test := range tests {
		d := engine(t).Diagnose(Facts{Job: test.spec.job(), Others: test.others})
		f, found := finding(d, test.rule)
		if lines := strings.Join(f.Lines, " "); !found || lines != test.lines {
			t.Errorf("%s: found is %v, and it says: %s", name, found, words(f))
		}
		wantAll(t, name, words(f), test.says)
	}
}
