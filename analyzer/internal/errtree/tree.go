// Package errtree turns error text into chains of errors, and picks the one at the root of a failure.
//
// Text is cut into the lines that were printed (lines.go, pieces.go). A line is a frame, the head of an error with the
// causes that it quotes (heads.go), more of a message, or nothing of use; parse.go joins those into chains. Each chain
// gets a standing from its words and from how it was printed (standing.go, words.go), and the best is the
// report's (rank.go).
//
// Any line may be missing. Time is in proportion to the text's length, and a report's size is bounded.
package errtree

// Error is one error, with what caused it.
type Error struct {
	Type    string  // as written: java.io.IOException, KeyError. Empty for a plain statement, such as YARN's.
	Message string  // whole, and without the type, the frames or the text of its cause. It may have several lines.
	Frames  []Frame // the innermost first, in Python too
	Cause   *Error
}

// Frame is one call of a stack.
type Frame struct {
	Function string
	File     string
	Line     int
	Code     string // the line itself, which Python prints
}

// Report is what one text says.
type Report struct {
	// Chain holds the error that ended the work, and each of its causes: the outermost first, the root last.
	// It is empty if the text has no error.
	Chain []*Error
	// Others holds the outermost error of each chain that was passed over, the most telling first.
	Others []*Error
	// AfterEffect is true if the chain only follows from a failure that the text does not show.
	AfterEffect bool
	// Standing is how much the chain says. Of two texts about one failure, believe the one with the greater.
	Standing Standing
	// WentOn is true if the program was seen to carry on after one of the errors.
	WentOn bool
	// OutOfMemory is true if the root is a lack of memory, and MayFollowMemory if it is what that often brings about,
	// such as a time-out or a lost executor.
	OutOfMemory     bool
	MayFollowMemory bool
}

// Root returns the error to quote, or nil.
func (r Report) Root() *Error {
	if len(r.Chain) == 0 {
		return nil
	}
	return r.Chain[len(r.Chain)-1]
}

// String returns the type and the message, as the text had them.
func (e *Error) String() string {
	if e.Type == "" || e.Message == "" {
		return e.Type + e.Message
	}
	return e.Type + ": " + e.Message
}
