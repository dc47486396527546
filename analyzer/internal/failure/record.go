package failure

// record is one cause in the catalogue. Several records may share an ID, each for its own wording and advice.
type record struct {
	ID      string `toml:"id"`
	Summary string `toml:"summary"` // a clause that follows "failed because"
	Action  string `toml:"action"`  // an order, in words that suit every engine that can meet the error

	// StoredAs is the Summary that the record first had, if that has been reworded. Stored runs name it by those words.
	StoredAs string `toml:"stored_as"`

	// Match is tried on each error of the chain, written as "Type: message" on one line. Any one pattern is enough.
	// A pattern is fastest when it has plain text outside any brackets.
	Match  []pattern `toml:"match"`
	Within pattern   `toml:"within"` // must also be somewhere in the chain, or in its frames
	Unless pattern   `toml:"unless"` // must be nowhere in them
	Near   pattern   `toml:"near"`   // must also be somewhere in the text
	Place  place     `toml:"place"`
	Only   string    `toml:"only"` // the name of the one engine's profile for which the record holds
	// WithStages is for a run that was read from Spark itself, which has logs to go to. For a pasted text, that may
	// be all there is, another record gives the likeliest cause.
	WithStages bool    `toml:"with_stages"`
	Rank       rank    `toml:"rank"`
	Quote      pattern `toml:"quote"` // a wrapper that says more than the root does, and is quoted with it

	Admin      bool `toml:"admin"`       // only an admin can fix it
	InLog      bool `toml:"in_log"`      // it is a symptom, and the cause is in a container's log
	SecondHand bool `toml:"second_hand"` // another task's failure often lies behind it
	AfterLoss  bool `toml:"after_loss"`  // it is what the loss of an executor leads to
	Kills      bool `toml:"kills"`       // Hadoop reports it as a kill, not a failure

	// On has the advice for an engine (mapreduce, spark, tez), for hive on any of them, or for hadoop, whose
	// settings every known engine hands on.
	On     map[string]remedy `toml:"on"`
	Figure figure            `toml:"figure"`
	Fix    string            `toml:"fix"` // names a function in fixes, for arithmetic that Figure cannot do

	Example string   `toml:"example"` // must be named as this record
	Expect  []string `toml:"expect"`  // what the advice for the example must hold

	source string // the program whose error it is, if only one has it
	site   bool   // it comes from the configuration
}

// remedy is a record's advice for one engine.
type remedy struct {
	Action string   `toml:"action"`
	Set    []string `toml:"set"` // each is key=value. In a value, {2x} stands for twice the record's figure.
}

// figure is a number in an error, from which a setting's value is worked out.
type figure struct {
	// In captures the number, and may capture a unit of size after it. A size is then counted in MiB.
	In    pattern `toml:"in"`
	Unit  string  `toml:"unit"`  // of a size that the error gives without one
	Usual float64 `toml:"usual"` // stands in when the error has no figure
	Least float64 `toml:"least"` // bounds the value
	Most  float64 `toml:"most"`
}

// rank says which record wins when the errors of one chain match several.
type rank string

const (
	// specific records are tried first, from the root outwards.
	specific rank = ""
	// broad records are for errors that many causes share, such as a refused connection.
	broad rank = "broad"
	// last records speak only when the error is not known to come from the user's own code.
	last rank = "last"
)

// place says where an error must have been thrown.
type place string

const (
	anywhere     place = ""
	inMaster     place = "master"
	outsideTasks place = "not-task"
	inClient     place = "client" // neither in a task nor in the master
)

// isChoosy reports whether a record asks for more than its Match.
func (r *record) isChoosy() bool {
	return r.Within.isSet() || r.Near.isSet() || r.Place != anywhere || r.Only != ""
}

// The causes that the code itself knows.
const (
	// Unknown is the cause of a failure that no record names.
	Unknown = "unknown"
	// Killed is the cause of a job that was told to stop.
	Killed = "killed"

	userCode = "user-code"
)

// These have no pattern. They rest on what errtree says of the root, or on nothing else having matched.
var (
	userCodeRecord = &record{
		ID:      userCode,
		Summary: "its code threw an exception",
		Action: "Check the line that threw the exception, in the job's code or one of its libraries, and that line's " +
			"input",
	}
	closingRecord = &record{
		ID:      Unknown,
		Summary: "the error that it gave does not say why",
		InLog:   true,
	}
	afterEffectRecord = &record{
		ID:      Unknown,
		Summary: "the error that it gave only follows from an earlier one",
		InLog:   true,
	}
	unknownRecord = &record{
		ID:      Unknown,
		Summary: "hjob does not know this error",
	}
)
