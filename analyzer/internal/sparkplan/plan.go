package sparkplan

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	textscan "github.com/hjob-project/hjob/analyzer/internal/scan"
)

// figure is one of the things that a plan's nodes measure.
type figure int

const (
	outputRows figure = iota
	fileCount
	fileBytes
	dataSize
	shuffledRows
	folderCount
	shuffleWriteNanos
	fetchWaitMillis
	sortMillis
	scanMillis
	taskCommitMillis
	driverMillis // a node may have several
	codegenMillis
)

// figureNamed knows the metrics by their names from Spark 2.0 on.
var figureNamed = map[string]figure{
	"number of output rows":     outputRows,
	"number of files":           fileCount,
	"number of files read":      fileCount,
	"number of written files":   fileCount,
	"size of files read":        fileBytes,
	"written output":            fileBytes,
	"bytes of written output":   fileBytes,
	"data size":                 dataSize,
	"shuffle records written":   shuffledRows,
	"number of dynamic part":    folderCount,
	"number of partitions read": folderCount,
	"shuffle write time":        shuffleWriteNanos,
	"fetch wait time":           fetchWaitMillis,
	"sort time":                 sortMillis,
	"scan time":                 scanMillis,
	"task commit time":          taskCommitMillis,
	"metadata time":             driverMillis,
	"job commit time":           driverMillis,
	"time to build":             driverMillis,
	"time to broadcast":         driverMillis,
	"duration":                  codegenMillis,
}

// figureOf drops what Spark 2 adds to a name: "data size total (min, med, max)", "metadata time (ms)".
func figureOf(metricName []byte) (figure, bool) {
	name, _, _ := bytes.Cut(metricName, []byte(" ("))
	found, known := figureNamed[string(bytes.TrimSuffix(name, []byte(" total")))]
	return found, known
}

type metric struct {
	figure      figure
	accumulator int64
}

// role is what a node does, as far as that matters here.
type role int

const (
	otherRole role = iota
	// A wrapper only holds its child, a mapper puts out one row for each, and a reducer at most one.
	wrapper
	mapper
	reducer
	sorter
	aggregate
	window
	scan
	numberRange
	write
	shuffle
	broadcast
	reuse
	coalesce
	shuffledJoin
	broadcastJoin
	loopJoin
	crossJoin
)

var roleNamed = map[string]role{
	"AdaptiveSparkPlan":        wrapper,
	"AQEShuffleRead":           wrapper,
	"BroadcastQueryStage":      wrapper,
	"BroadcastQueryStageInput": wrapper,
	"ColumnarToRow":            wrapper,
	"CustomShuffleReader":      wrapper,
	"InputAdapter":             wrapper,
	"ShuffleQueryStage":        wrapper,
	"ShuffleQueryStageInput":   wrapper,
	"WholeStageCodegen":        wrapper,
	"Project":                  mapper,
	"ArrowEvalPython":          mapper,
	"BatchEvalPython":          mapper,
	"Filter":                   reducer,
	"Sort":                     sorter,
	"HashAggregate":            aggregate,
	"ObjectHashAggregate":      aggregate,
	"SortAggregate":            aggregate,
	"Window":                   window,
	"WindowInPandas":           window,
	"Scan":                     scan,
	"FileScan":                 scan,
	"BatchedScan":              scan,
	"Range":                    numberRange,
	"Execute":                  write,
	"Exchange":                 shuffle,
	"BroadcastExchange":        broadcast,
	"ReusedExchange":           reuse,
	"Coalesce":                 coalesce,
	"SortMergeJoin":            shuffledJoin,
	"ShuffledHashJoin":         shuffledJoin,
	"BroadcastHashJoin":        broadcastJoin,
	"BroadcastNestedLoopJoin":  loopJoin,
	"CartesianProduct":         crossJoin,
}

// node is a step of a plan, without any of its expressions.
type node struct {
	role     role
	name     string // empty for a role that makes no operator
	metrics  []metric
	children []*node // a node's subqueries follow its inputs

	// A shuffle is byCode if the job asked for it, and numbered if the job also said into how many partitions.
	byCode, numbered bool
	// mayBroadcast is for a join's left and right side.
	mayBroadcast [2]bool
}

var (
	// scanName keeps the format and the table. What else a scan's name holds may be a query or a login.
	scanName = regexp.MustCompile(`^\w+( \w{1,20})?( [\w.]{1,80}$)?`)
	joinType = regexp.MustCompile(
		`(?:\]|Left|Right), (Inner|Cross|(?:Left|Right|Full)Outer|Left(?:Semi|Anti|Single)|ExistenceJoin)`)
	// shuffleOrigin is there from Spark 3.1 on, and was true or false in 3.0.
	shuffleOrigin = regexp.MustCompile(`, (REPARTITION\w*|REBALANCE\w*|false), \[(?:plan_)?id=`)
)

// describe takes from a node's name and its one line all that is kept of them.
func (n *node) describe(name string, line []byte) {
	firstWord, _, _ := strings.Cut(name, " ")
	firstWord, _, _ = strings.Cut(firstWord, "(")
	n.role = roleNamed[firstWord]
	switch n.role {
	case otherRole, wrapper, mapper, reducer, sorter, reuse:
		return
	case scan:
		firstWord = scanName.FindString(name)
	case write:
		firstWord = "Write"
	case shuffle:
		n.describeShuffle(unquoted(line))
	case shuffledJoin:
		n.describeJoin(unquoted(line))
	}
	// A part of a text would keep the whole alive.
	n.name = strings.Clone(firstWord)
}

func (n *node) describeShuffle(line string) {
	const originBytes = 80
	origin := ""
	if found := shuffleOrigin.FindStringSubmatch(textscan.LastBytes(line, originBytes)); found != nil {
		origin = found[1]
	}
	dealsRows := strings.HasPrefix(line, "Exchange RoundRobinPartitioning")
	n.byCode = origin != "" || dealsRows
	switch origin {
	case "REPARTITION_BY_NUM", "REPARTITION_WITH_NUM", "false":
		n.numbered = true
	case "":
		n.numbered = dealsRows
	}
}

func (n *node) describeJoin(line string) {
	found := joinType.FindStringSubmatch(line)
	if found == nil {
		return
	}
	switch found[1] {
	case "Inner", "Cross":
		n.mayBroadcast = [2]bool{true, true}
	case "RightOuter":
		n.mayBroadcast = [2]bool{true, false}
	case "FullOuter": // both sides' rows without a match are kept, so neither can be broadcast
	default:
		n.mayBroadcast = [2]bool{false, true}
	}
}

// input is a node's first child, or nil.
func (n *node) input() *node {
	if len(n.children) == 0 {
		return nil
	}
	return n.children[0]
}

// beneath returns the first node from n down that has none of some roles, or nil.
func (n *node) beneath(passed ...role) *node {
	for n != nil && slices.Contains(passed, n.role) {
		n = n.input()
	}
	return n
}

// each visits n and every node under it.
func (n *node) each(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.each(visit)
	}
}
