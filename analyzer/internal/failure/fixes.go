package failure

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
)

// fixes holds the advice that takes arithmetic, by the name that a record's Fix gives it. Each takes its keys from the
// job's profile, so for an engine without keys it is in words alone.
var fixes = map[string]func(advice){
	"container-memory":      advice.fixContainerMemory,
	"virtual-memory":        advice.fixVirtualMemory,
	"master-virtual-memory": advice.fixMasterVirtualMemory,
	"heap":                  advice.fixHeap,
	"executor-heap":         advice.fixExecutorHeap,
	"driver-heap":           advice.fixDriverHeap,
	"result-size":           advice.fixResultSize,
	"master-memory":         advice.fixMasterMemory,
	"shuffle-memory":        advice.fixShuffleMemory,
	"sort-buffer":           advice.fixSortBuffer,
	"too-large":             advice.fixTooLarge,
	"timeout":               advice.fixTimeout,
	"disk-full":             advice.fixDiskFull,
	"token":                 advice.fixToken,
	"ship-jar":              advice.fixShipJar,
}

func (a advice) fixShuffleMemory() {
	for _, buffer := range a.job.Profile().ShuffleBuffers {
		half := a.job.Settings.Number(buffer.Key, buffer.Default) / 2
		if bytes, isSize := a.job.SettingAmount(buffer.Key); isSize && buffer.Unit != "" {
			a.set(buffer.Key, whole(max(bytes/2/mebibyte, 1))+"m")
			continue
		}
		a.set(buffer.Key, strconv.FormatFloat(half, 'g', 2, 64)+buffer.Unit)
	}
}

func (a advice) fixSortBuffer() {
	// The buffer is one array, and the task needs room beside it. Tez sorts with no more than this.
	const (
		shareOfHeap   = 0.4
		largestBuffer = 1800
	)
	heap := a.firstNumber(sortBufferUse)
	if known, ok := a.job.Heap(analyzer.Map); ok && heap == 0 {
		heap = float64(known)
	}
	if heap <= 0 {
		return
	}
	engine := a.job.Profile()
	buffer := min(shareOfHeap*heap, largestBuffer)
	// What earlier tasks left in a reused container may be what filled it. A larger buffer is then no cure.
	had, known := a.job.SettingAmount(engine.SortBuffer)
	if engine.ReusesContainers && known && had <= buffer {
		buffer = had / 2
	}
	a.set(engine.SortBuffer, whole(max(buffer, 1)))
}

func (a advice) fixTimeout() {
	const (
		usualSeconds = 600
		growth       = 3
	)
	timeout := a.job.Profile().Timeout
	configured := float64(usualSeconds)
	if len(timeout.Keys) > 0 && !timeout.InSeconds {
		usualMillis, known := a.job.SettingAmount(timeout.Keys[0])
		if !known {
			usualMillis = usualSeconds * 1000
		}
		configured = usualMillis / 1000
	}
	if timeout.InSeconds && a.job.Settings[timeout.Keys[0]] != "" {
		configured, _ = a.job.SettingAmount(timeout.Keys[0])
	}
	current := cmp.Or(a.firstNumber(silentSeconds), a.firstNumber(silentMillis)/1000, configured)
	seconds := max(growth*int64(current), usualSeconds)
	a.Action = fmt.Sprintf("Raise the task timeout to %d minutes, or report progress from the slow step; "+
		"if a call hangs, give it a timeout", seconds/60)
	value := whole(seconds * 1000)
	if timeout.InSeconds {
		a.Action = fmt.Sprintf("Raise the timeout to %d minutes; "+
			"if long garbage collection is behind it, give %ss more memory", seconds/60, a.taskKeys().Noun)
		value = whole(seconds) + "s"
	}
	// The limit on progress is off by default, and setting it would turn it on.
	if timeout.Progress != "" && noProgress.MatchString(a.figures) {
		a.set(timeout.Progress, value)
		return
	}
	for _, key := range timeout.Keys {
		a.set(key, value)
	}
}

func (a advice) fixDiskFull() {
	const snappy = "org.apache.hadoop.io.compress.SnappyCodec"
	keys := a.job.Profile()
	if a.Host != "" {
		a.Summary += ", as seen from " + a.Host
	}
	if !shuffleNamed.MatchString(a.figures) {
		return
	}
	if keys.CompressShuffle == "" || a.job.Settings.Is(keys.CompressShuffle, true) {
		return
	}
	a.Action = "Tell the cluster's admins, and write less by compressing map output"
	a.set(keys.CompressShuffle, "true")
	a.set(keys.ShuffleCodec, snappy)
}

func (a advice) fixToken() {
	tokens := a.job.Profile().Tokens
	a.Action = cmp.Or(tokens.Action, a.Action)
	a.Settings = maps.Clone(tokens.Settings)
}

// fixShipJar follows an action that begins "Ship the jar that holds it".
func (a advice) fixShipJar() {
	engine := a.job.Profile()
	if how := cmp.Or(engine.ToolAddJar[string(a.job.Tool)], engine.AddJar); how != "" {
		a.Action += " with " + how
	}
	a.Action += ", built for the cluster's versions, and check the class's name"
}

func (a advice) fixTooLarge() {
	largest := int64(cmp.Or(a.firstNumber(largestMemory), a.job.Settings.Number(largestContainerKey, 0)))
	mostCores := a.firstNumber(largestCores)
	// The ResourceManager itself refuses only the first container, which is the master's.
	refusedAtStart := a.Attempt == "" && a.job.Start.IsZero() && refusedByManager.MatchString(a.figures)
	masterKeys := a.job.Profile().Master
	isMaster := refusedAtStart && masterKeys.Container != ""
	switch {
	case mostCores > 0 && a.firstNumber(coresAsked) > mostCores:
		a.limitCores(mostCores, isMaster)
	case aboutCores.MatchString(a.figures):
		a.Action = "Ask for fewer virtual cores in each container" // the text is cut before the most allowed
	case largest == 0:
	case isMaster:
		a.Action = "Keep the application master's container within " + memory(largest)
		a.set(masterKeys.Container, whole(largest))
		a.set(masterKeys.Options, sizing.WithHeap(a.job, masterKeys.Options, sizing.HeapFor(largest)))
	case a.taskKeys().Heap != "":
		a.fitHeapAndOverhead(largest)
	case a.taskKeys().Container == "":
		a.Action = "Keep each container within " + memory(largest)
	default:
		a.resize(func(analyzer.TaskKind) (container, heap int64) { return largest, sizing.HeapFor(largest) })
	}
}

const largestContainerKey = "yarn.scheduler.maximum-allocation-mb"

func (a advice) limitCores(most float64, isMaster bool) {
	a.Action = "Ask for at most " + whole(most) + " virtual cores in each container"
	if isMaster {
		a.set(a.job.Profile().Master.Cores, whole(most))
		return
	}
	for _, kind := range a.failingKinds() {
		a.set(a.job.Process(kind).Cores, whole(most))
	}
}

// fitHeapAndOverhead cuts whichever of the two makes the container too large.
func (a advice) fitHeapAndOverhead(largest int64) {
	keys := a.taskKeys()
	a.Action = "Keep an " + keys.Noun + ", with its overhead, within " + memory(largest)
	var heap, overhead int64
	if asked := sparkAsked.FindStringSubmatch(a.figures); asked != nil {
		heap = int64(number(asked[2]))
		overhead = int64(number(asked[3]))
		if asked[1] == "AM" {
			keys = a.job.Profile().Master
			a.Action = "Keep the " + keys.Noun + ", with its overhead, within " + memory(largest)
		}
	}
	const heapPerOverhead = 10 // unless it is set, the overhead is a tenth of the heap
	usualOverhead := max(largest/heapPerOverhead, leastOverhead)
	overheadWasSet := overhead > max(heap/heapPerOverhead+1, leastOverhead)
	switch {
	case largest <= 2*leastOverhead: // no heap that the engine accepts would fit
		a.Action = "Ask the admins to raise " + largestContainerKey + ", which is only " + memory(largest)
	case !overheadWasSet:
		a.set(keys.Heap, whole(largest-usualOverhead)+"m")
	case overhead > heap && heap+usualOverhead <= largest:
		a.set(keys.Overhead, whole(largest-heap))
	default:
		// Both shrink, and keep their shares.
		smallerHeap := int64(float64(largest) * float64(heap) / float64(heap+overhead))
		a.set(keys.Heap, whole(smallerHeap)+"m")
		a.set(keys.Overhead, whole(largest-smallerHeap))
	}
}
