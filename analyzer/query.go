package analyzer

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/sqlshape"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// hiveQuery is the query that a job of Hive's ran. Its text goes no further than Digest.
type hiveQuery struct {
	sqlshape.Query
	text string
	// encoded is true from Hive 2, which URL-encodes the query in a job's settings.
	encoded bool
}

// urlEncoded matches what Java's URLEncoder writes. It leaves no white space, which every query has.
var urlEncoded = regexp.MustCompile(`^[\w.*%+-]+$`)

func (p Properties) hiveQuery() hiveQuery {
	q := hiveQuery{text: p["hive.query.string"]}
	if urlEncoded.MatchString(q.text) {
		if plain, err := url.QueryUnescape(q.text); err == nil && plain != q.text {
			q.text = plain
			q.encoded = true
		}
	}
	q.Query = sqlshape.Parse(q.text)
	// Tables and columns are often named after a day or a run.
	q.Shape = withoutRunParts(q.Shape)
	return q
}

// configureHive takes a job's name, step and owner from its query.
func (j *Job) configureHive(p Properties) {
	if j.QueryID == "" {
		j.QueryID, _ = FindQueryID(p.Get("hive.query.id"))
	}
	q := p.hiveQuery()
	stage := cmp.Or(p.Get("mapreduce.workflow.node.name"), hiveStageOf(j.Name))
	j.ownedBy(p.Get("hive.sentry.subject.name", "hive.access.subject.name", "hive.server2.proxy.user"))

	if j.Engine != Tez && !q.encoded {
		// Hive 1 on MapReduce keeps the name and the step under which its runs are already stored.
		plain := literalList.ReplaceAllString(withoutLiterals(q.text), "#")
		j.Labels.Step = joinKnown(" ", stage, fingerprint(plain))
	} else {
		j.Labels.Step = joinKnown(" ", stage, fingerprint(q.Shape))
		j.nameAfter(q)
	}
	j.noteHivePlan(p, q, stage)
	oneReducer := j.Settings.Number("mapreduce.job.reduces", 0) == 1
	needsOneReducer := q.SortsResult || q.AggregatesAll
	if j.Engine != Tez && oneReducer && needsOneReducer && p.isLastStage(q, stage) {
		j.TotalOrder = true
	}
}

// isLastStage recognizes the stage of a MapReduce query that gives its result.
func (p Properties) isLastStage(q hiveQuery, stage string) bool {
	// Hive 4 leaves its plan out of a job's settings, but it numbers the stages that shuffle in their order.
	number, err := strconv.Atoi(strings.TrimPrefix(stage, "Stage-"))
	if !p.hasHivePlan() && err == nil {
		return number >= q.Shuffles
	}
	next := p.Get("mapreduce.workflow.adjacency." + p.Get("mapreduce.workflow.node.name"))
	// Beside the stage that moves the result, Hive 3 has one that gathers its statistics.
	return next == "" || slices.Contains(strings.Split(next, ","), movingStage)
}

// nameAfter gives the query's shape as a name to a job that nobody named.
func (j *Job) nameAfter(q hiveQuery) {
	switch {
	case q.Shape == "":
		// There is nothing to name it after.
	case j.Engine == Tez:
		if j.ID.DAG > 0 && (j.Name == "" || j.NameCut) {
			j.Name = q.name()
			j.NameCut = false
		}
	case q.isAbbreviatedIn(j.Name):
		j.Name = q.name() + strings.TrimSpace(hiveStage.FindString(j.Name))
	}
}

// isAbbreviatedIn recognizes Hive's own name for a job: the query, or its start and its end, and then the stage.
func (q hiveQuery) isAbbreviatedIn(name string) bool {
	start, _, _ := strings.Cut(hiveStage.ReplaceAllString(name, ""), "...")
	start = plaintext.OneLine(start)
	return start != "" && strings.HasPrefix(plaintext.OneLine(q.text), start)
}

// name is the shape or, of a long one, its first words with a hash of the whole.
func (q hiveQuery) name() string {
	const longest = 100
	if model, ok := dbtModel(plaintext.OneLine(q.text)); ok {
		return model
	}
	if len(q.Shape) <= longest {
		return q.Shape
	}
	end := " … " + nameHash(q.Shape)
	start := strings.ToValidUTF8(q.Shape[:longest-len(end)], "")
	if lastSpace := strings.LastIndexByte(start, ' '); lastSpace > 0 {
		start = start[:lastSpace]
	}
	return start + end
}

// hiveAccount runs everyone's queries where HiveServer2 does not act as each user.
const hiveAccount = "hive"

// ownedBy gives a job of Hive's own account to the person who is said to have run it. Anyone can set a property
// or a tag, so a job of any other account stays that account's.
func (j *Job) ownedBy(principal string) {
	if j.User == hiveAccount {
		j.RunFor(principal)
	}
}

// RunFor makes a person the job's owner, in place of the account that ran it. It takes a Kerberos principal too,
// and does nothing for a client that gave no name.
func (j *Job) RunFor(principal string) {
	person := strings.TrimSpace(principal)
	if end := strings.IndexAny(person, "/@"); end >= 0 {
		person = person[:end]
	}
	if slices.Contains([]string{"", "anonymous", "null", j.User}, person) {
		return
	}
	j.Account = cmp.Or(j.Account, j.User)
	j.User = person
}
