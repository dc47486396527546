package intent

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// Notice is what a scheduler's message says of a job.
type Notice struct {
	Job      Subject // its How is 0 if the text names none
	Labelled bool    // the text calls it a job, a task, a DAG or the like
	Failure  bool
}

// The weights of a word in a notice: the higher, the likelier that it is the job's name.
const (
	asPlainWord  = 1
	asIdentifier = 2 // written as only a name would be
	asGroup      = 3 // after "DAG:" or "flow"
	asJob        = 4 // after "Task:" or "job"
)

var (
	identifier = regexp.MustCompile(`[\pL\pN][\pL\pN_.\-]*`)
	// A label may be in bold, and a field of an attachment has its title on the line before its value.
	labelAtEnd = regexp.MustCompile(`(?i)(?:^|[^\pL\pN])(` +
		`task|taskinstance|job|action|node|mem|member|step|` +
		`dag|dags|flow|workflow|wf|coordinator|app|application|folder|project|pipeline|` +
		`owner|user|host|hostname|queue|pool|server|cluster|env|environment|from|to|run as` +
		`)(?:[ _-]?(?:name|id))?[\s*_:=/'"` + "`" + `\[(<]+$`)
	groupLabels = setOf("dag dags flow workflow wf coordinator app pipeline")
	jobLabels   = setOf("task taskinstance job action node mem member step")

	schedulers     = regexp.MustCompile(`(?i)\b(airflow|oozie|azkaban|control-?m|cron|dag|sla)\b.*[:=<\[]|taskinstance`)
	tellsOfFailure = regexp.MustCompile(`(?i)fail|error|not ?ok|killed|abend|exception`)
)

// LooksLikeNotice tells a scheduler's message of one line from a question.
func LooksLikeNotice(text string) bool { return schedulers.MatchString(text) }

// LooksLikeQuestion tells a person's words from an error's, which they may quote.
func LooksLikeQuestion(text string) bool {
	const longest = 1000 // bytes
	return len(text) <= longest && asks.MatchString(text)
}

var asks = regexp.MustCompile(`(?i)\?(\s|$)|^\W*(why|what|how|hey|hi|can you|could you|please|my|our|i)\b`)

// ReadNotice finds the job that a scheduler's message is about.
func ReadNotice(text string, names *Names) Notice {
	const mostBytes = 16 << 10 // a notice names its job before it quotes a log
	text = plaintext.AsTyped(text[:min(len(text), mostBytes)])
	weights := weighWords(text)
	notice := Notice{Failure: tellsOfFailure.MatchString(text)}

	isGiven := map[int]bool{}
	for _, weight := range weights {
		isGiven[weight] = true
	}
	byScore := map[int][]string{}
	for _, each := range names.all {
		if score := each.scoreIn(weights); score > 0 {
			byScore[score] = append(byScore[score], each.stored)
		}
	}
	for _, score := range slices.Backward(slices.Sorted(maps.Keys(byScore))) {
		if fitting := names.shown(byScore[score]); len(fitting) > 0 {
			notice.Job = Subject{How: ByName, Names: fitting}
			isInPart := score < wholeScore(asPlainWord)
			// A piece of a name scores only after a label.
			notice.Labelled = isInPart || score >= wholeScore(asGroup)
			// A piece will do, unless the notice gives another for the piece that is missing.
			if isInPart && isGiven[asGroup] && isGiven[asJob] {
				notice.Job.How = ByLikeness
			}
			break
		}
	}
	return notice
}

// wholeScore puts a name that is all there above any that is there in part.
func wholeScore(weight int) int { return asJob + weight }

// scoreIn is 0 for a name that a notice does not have. Schedulers make a name of several pieces, as in "dag.task",
// which their notices give apart.
func (n name) scoreIn(weights map[string]int) int {
	whole := weights[n.key]
	pieces := strings.FieldsFunc(n.script, func(r rune) bool { return strings.ContainsRune("./:", r) })
	sum := 0
	most := 0
	hasAll := true
	for _, piece := range pieces {
		weight := weights[keyOf(piece)]
		sum += weight
		most = max(most, weight)
		hasAll = hasAll && weight > 0
	}
	switch {
	case whole > 0 || hasAll:
		return wholeScore(max(whole, sum))
	case most >= asGroup:
		return most
	}
	return 0
}

// weighWords returns the keys of the words that could be a name or a piece of one.
func weighWords(text string) map[string]int {
	const (
		longestLabel    = 32
		mostWordsInName = 6
	)
	weights := map[string]int{}
	weigh := func(text string, weight int) {
		w := newWord(text)
		if weight == asPlainWord && w.looksLikeName() {
			weight = asIdentifier
		}
		if weight > asPlainWord || !w.isOrdinary() {
			weights[w.key] = max(weights[w.key], weight)
		}
	}
	places := identifier.FindAllStringIndex(text, -1)
	for i, place := range places {
		found := strings.TrimRight(text[place[0]:place[1]], "._-")
		before := text[max(0, place[0]-longestLabel):place[0]]
		weight, counts := weightAfter(before, found)
		if !counts {
			continue
		}
		weigh(found, weight)
		weigh(runSuffix.ReplaceAllString(found, ""), weight)
		weigh(strings.TrimSuffix(found, path.Ext(found)), weight) // a script, in a crontab's line
		for piece := range strings.SplitSeq(found, ".") {
			weigh(piece, min(weight, asGroup))
		}
		for _, next := range places[i+1 : min(len(places), i+mostWordsInName)] {
			phrase := text[place[0]:next[1]]
			if strings.ContainsAny(phrase, "\n:=,") {
				break
			}
			weights[keyOf(phrase)] = max(weights[keyOf(phrase)], max(weight, asIdentifier))
		}
	}
	return weights
}

// runSuffix is the date that ends the name of one run.
var runSuffix = regexp.MustCompile(`[_.-]+\d{4}-?\d\d-?\d\d.*$`)

// weightAfter weighs a word by its label. A host, an owner or a queue does not count, whatever it is called.
func weightAfter(before, found string) (weight int, counts bool) {
	match := labelAtEnd.FindStringSubmatch(before)
	if match == nil {
		return asPlainWord, true
	}
	label := strings.ToLower(match[1])
	isField := strings.ContainsAny(match[0][1:], ":=\n'\"`")
	switch {
	case !isField && newWord(found).isOrdinary(): // "task failed"
		return asPlainWord, true
	case strings.ContainsAny(found[:1], digits): // a scheduler's own id
		return asPlainWord, true
	case label == "application", label == "folder", label == "project":
		return asIdentifier, true
	case jobLabels[label]:
		return asJob, true
	case groupLabels[label]:
		return asGroup, true
	}
	return asPlainWord, !isField
}
