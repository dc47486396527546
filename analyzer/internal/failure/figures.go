package failure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// The pieces of an error that the fixes read.
var (
	physicalUse = regexp.MustCompile(`([\d.]+) ?([KMGT])i?B of ([\d.]+) ?([KMGT])i?B physical`)
	virtualUse  = regexp.MustCompile(`([\d.]+) ?([KMGT])i?B of ([\d.]+) ?([KMGT])i?B virtual`)

	largestMemory = regexp.MustCompile(
		`(?:[mM]ax(?:ContainerCapability[:=]|imum allowed allocation=) ?<memory:|maxMemory=|max threshold \()(\d+)`)
	coresAsked = regexp.MustCompile(
		`(?:(?:Request: ?|Requested (?:resource|TaskResource)=)<[^>|]*vCores:|requestedVirtualCores=)(\d+)`)
	largestCores = regexp.MustCompile(
		`(?:[mM]ax(?:ContainerCapability[:=]|imum allowed allocation=) ?<[^>|]*vCores:|maxVirtualCores=)(\d+)`)
	aboutCores       = regexp.MustCompile(`type=\[vcores\]|virtual cores`)
	refusedByManager = regexp.MustCompile(`Invalid resource request`)
	// Spark writes the heap and the overhead as "(2048+384 MB)", or as "(2048 MB), offHeap memory (0) MB, overhead (384".
	sparkAsked = regexp.MustCompile(`Required (executor|AM) memory \((\d+)(?:\+|[^+]{0,60}?overhead \()(\d+)`)

	resultSize = regexp.MustCompile(`results of (\d+) tasks \(([\d.]+) ?([KMGT]?)i?B\)`)

	silentSeconds = regexp.MustCompile(`(?:Timed out after|report status for|task timeout set:) (\d+) ?s`)
	silentMillis  = regexp.MustCompile(`(?:timed out after|no progress for) (\d+) ?ms`)
	noProgress    = regexp.MustCompile(`no progress for`)
	sortBufferUse = regexp.MustCompile(`available task memory \(MB\): ?(\d+)`)

	taskNamed = regexp.MustCompile(`(?:task|attempt)_[a-z\d_]{1,40}?_[mr]_\d+`)
	kindNamed = regexp.MustCompile(`(?:MAP|REDUCE) capability|failed(?:Maps|Reduces):0`)
	// shuffleNamed shows that what was being written is map output.
	shuffleNamed = regexp.MustCompile(`MapOutputBuffer|Spill failed|error in shuffle|mapred\.(?:IFile|Merger)|` +
		`(?:spill\d+|file|map_\d+)\.out|intermediate\.\d|library\.common\.(?:sort|shuffle)`)

	figurePatterns = []*regexp.Regexp{
		physicalUse, virtualUse, largestMemory, coresAsked, largestCores, aboutCores, refusedByManager, sparkAsked,
		silentSeconds, silentMillis, sortBufferUse, taskNamed, kindNamed, shuffleNamed, resultSize,
	}
)

// maxFiguresBytes is more than any real error needs, and leaves a note room for the error itself.
const maxFiguresBytes = 450

// figures cuts out of an error all that its fix will read. The fix never sees the rest, so it gives the same answer
// from the store.
func (m match) figures(from source) string {
	const maxPieceBytes = 100
	if m.record == unknownRecord {
		return settingsNamed(m.chain.root().text)
	}
	var patterns []*regexp.Regexp
	if m.record.Figure.In.isSet() {
		patterns = append(patterns, m.record.Figure.In.Regexp)
	}
	if m.record.Fix != "" {
		patterns = append(patterns, figurePatterns...)
	}
	// The nearest text speaks first, since a long one may tell of several failures.
	nearestFirst := []string{m.link.text, m.chain.trace, from.diagnostics, from.Error}
	var pieces []string
	for _, p := range patterns {
		i := slices.IndexFunc(nearestFirst, p.MatchString)
		if i < 0 {
			continue
		}
		if piece := p.FindString(nearestFirst[i]); len(piece) <= maxPieceBytes {
			pieces = append(pieces, strings.Join(strings.Fields(piece), " "))
		}
	}
	if m.record.Fix != "" {
		pieces = append(pieces, heldBy(from.Error)...)
	}
	return plaintext.Shorten(strings.Join(pieces, " | "), maxFiguresBytes)
}

// firstNumber returns the figure that a pattern captures, or 0.
func (a advice) firstNumber(p *regexp.Regexp) float64 {
	if found := p.FindStringSubmatch(a.figures); found != nil {
		return number(found[1])
	}
	return 0
}

// usage reads YARN's "517.7 MB of 512 MB", in MiB.
func (a advice) usage(p *regexp.Regexp) (used, limit float64) {
	found := p.FindStringSubmatch(a.figures)
	if found == nil {
		return 0, 0
	}
	return mebibytes(found[1], found[2]), mebibytes(found[3], found[4])
}

// settingKey knows a key by its first two words, because a table or a host can be called hive.sales.orders too.
// It leaves out the keys that hold the name of a bucket, an account, a catalog or a queue.
var settingKey = regexp.MustCompile(`(?:^|[\s'"(\[` + "`" + `]|-D)((?:` + strings.Join([]string{
	`spark\.(?:sql|driver|executor|yarn|shuffle|memory|network|rpc|task|kryo|kryoserializer|python|pyspark|io|` +
		`dynamicAllocation|streaming|scheduler|storage|serializer|files|jars|local|kerberos|security|default|stage)`,
	`hive\.(?:exec|tez|auto|optimize|vectorized|mapred|mapjoin|metastore|server2|txn|strict|support|merge|stats|` +
		`map|groupby|cbo|llap|limit|query|execution|security|compactor|lock|input|spark)`,
	`tez\.(?:am|runtime|task|grouping|session|lib|container|counters|queue)`,
	`(?:mapreduce|mapred)\.(?:job|map|reduce|task|input|output|framework|application|jobhistory|client|cluster|child)`,
	`yarn\.(?:app|nodemanager|resourcemanager|scheduler|application|timeline-service)`,
	`dfs\.(?:client|datanode|namenode|replication|blocksize|checksum|nameservices)`,
	`fs\.(?:s3a|gs|azure|defaultFS)`,
	`(?:hadoop\.security|ipc\.client|ipc\.maximum|io\.compression|parquet\.(?:block|page|enable)|pig\.exec)`,
}, "|") + `)(?:\.[a-z][\w-]*){0,6})\b`)

var holdsAName = regexp.MustCompile(`\.(bucket|account|catalog|capacity|proxy|sas)\.|\.(com|net|org|internal|test)$`)

// settingsNamed lists the first few setting keys in a message.
func settingsNamed(message string) string {
	const (
		mostKeys    = 3
		maxKeyBytes = 80
	)
	if marker := dataFollows.FindStringIndex(message); marker != nil {
		message = message[:marker[0]]
	}
	var keys []string
	for _, found := range settingKey.FindAllStringSubmatchIndex(message, -1) {
		key := message[found[2]:found[3]]
		isClass := classFollows.MatchString(message[found[3]:])
		isFit := len(key) <= maxKeyBytes && !isClass && !holdsAName.MatchString(key)
		if isFit && len(keys) < mostKeys && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return strings.Join(keys, " and ")
}

var classFollows = regexp.MustCompile(`^\.[A-Z]`)
