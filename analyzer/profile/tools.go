package profile

import "strings"

// Tool says how a program that submits MapReduce jobs treats their settings. It obeys every key that it does not
// list, so the zero Tool describes a plain jar. docs/tools.md names the source of each entry.
type Tool struct {
	Name string
	// Scope is what one setting holds for, if that is more than one job: "query".
	Scope string
	Keys  map[string]Handling
	// Prefix goes before each key that sizes or times the job's own containers.
	Prefix string
	// MapOnly is true if its jobs never have reducers.
	MapOnly bool
	// OldInput is true if it reads through Hadoop's old API, where only a combining format has a largest split.
	OldInput bool
}

// Handling is what a tool does with one of MapReduce's keys. An option in place of a key is in the tool's Syntax.
type Handling struct {
	// As is the tool's own key, from which it overwrites this one.
	As string
	// Ignored is true if no value has any effect. Unsafe is one value that must not be advised.
	Ignored bool
	Unsafe  string
	// Local is true if the way in which it is written keeps it to one job, in spite of the tool's Scope.
	Local bool
	// Caveat is a sentence that goes with advice to set it.
	Caveat string
}

// Allows reports whether setting a key to a value would do what it does for a plain jar.
func (t Tool) Allows(key, value string) bool {
	handling := t.Keys[key]
	isUnsafe := handling.Unsafe != "" && handling.Unsafe == value
	return !handling.Ignored && !isUnsafe
}

// Key returns what the tool calls a key. Given one of the tool's own, it returns that.
func (t Tool) Key(key string) string {
	if own := t.Keys[key].As; own != "" {
		return own
	}
	if t.Prefix != "" && shapesContainers(key) {
		return t.Prefix + key
	}
	return key
}

// shapesContainers tells a launcher's own settings from those that it hands on to the program that it runs.
func shapesContainers(key string) bool {
	return strings.HasPrefix(key, "mapreduce.map.") || strings.HasPrefix(key, "yarn.app.mapreduce.am.") ||
		key == timeoutKey
}

// LauncherPrefix marks the settings of an Oozie action that are meant for its launcher.
const LauncherPrefix = "oozie.launcher."

const (
	mapsKey              = "mapreduce.job.maps"
	reducesKey           = "mapreduce.job.reduces"
	maxSplitKey          = "mapreduce.input.fileinputformat.split.maxsize"
	minSplitKey          = "mapreduce.input.fileinputformat.split.minsize"
	mapSpeculationKey    = "mapreduce.map.speculative"
	reduceSpeculationKey = "mapreduce.reduce.speculative"
	compressOutputKey    = "mapreduce.output.fileoutputformat.compress"
	outputCodecKey       = compressOutputKey + ".codec"
	compressionTypeKey   = compressOutputKey + ".type"
	timeoutKey           = "mapreduce.task.timeout"

	hiveSpeculationKey = "hive.mapred.reduce.tasks.speculative.execution"
)

var ignored = Handling{Ignored: true}

var mapReduceTools = map[string]Tool{
	"streaming": {
		Name:     "streaming",
		OldInput: true,
		Keys: map[string]Handling{
			reducesKey: {Caveat: "If the command has -numReduceTasks, change that instead: it wins."},
		},
	},
	"hive": {
		Name:  "Hive",
		Scope: "query",
		Keys: map[string]Handling{
			reduceSpeculationKey: {As: hiveSpeculationKey},
			compressOutputKey:    {As: "hive.exec.compress.output"},
		},
	},
	"hive4": {
		Name:  "Hive",
		Scope: "query",
		Keys: map[string]Handling{
			mapSpeculationKey:    ignored,
			reduceSpeculationKey: ignored,
			compressOutputKey:    {As: "hive.exec.compress.output"},
		},
	},
	"pig": {
		Name:  "Pig",
		Scope: "script",
		Keys: map[string]Handling{
			reducesKey: {
				Local: true,
				Caveat: "The clause ends the GROUP, JOIN, ORDER or DISTINCT statement that this job runs, " +
					"and wins over default_parallel. GROUP ALL and LIMIT always take one reducer.",
			},
			compressOutputKey: {As: "output.compression.enabled"},
			outputCodecKey:    {As: "output.compression.codec"},
		},
	},
	"cascading": {
		Name:     "Cascading",
		Scope:    "flow",
		OldInput: true,
		Keys: map[string]Handling{
			reducesKey: {
				Local:  true,
				Caveat: "Set it on this step's GroupBy or CoGroup: with -D it would apply to every step.",
			},
		},
	},
	"sqoop": {
		Name: "Sqoop",
		Keys: map[string]Handling{
			maxSplitKey: ignored,
			minSplitKey: ignored,
			// An export turns it off, and in an import a second attempt would run its query again.
			mapSpeculationKey:  {Unsafe: "true"},
			compressionTypeKey: ignored,
		},
	},
	"distcp": {
		Name:    "DistCp",
		MapOnly: true,
		Keys: map[string]Handling{
			maxSplitKey:        ignored,
			minSplitKey:        ignored,
			mapSpeculationKey:  ignored,
			compressOutputKey:  ignored,
			outputCodecKey:     ignored,
			compressionTypeKey: ignored,
		},
	},
	"oozie-launcher": {
		Name:    "Oozie's launcher",
		Prefix:  LauncherPrefix,
		MapOnly: true,
		Keys: map[string]Handling{
			mapsKey:                   ignored,
			maxSplitKey:               ignored,
			minSplitKey:               ignored,
			minSplitKey + ".per.node": ignored,
			minSplitKey + ".per.rack": ignored,
			// A second attempt would run the whole action again.
			mapSpeculationKey:  ignored,
			compressOutputKey:  ignored,
			outputCodecKey:     ignored,
			compressionTypeKey: ignored,
		},
	},
}
