// Package stack tells what a task's thread is doing from its stack.
//
// A Kind and its words are hjob's own, so anyone may see them. Frames name the job's code, and are error text.
package stack

import (
	"regexp"
	"slices"
	"strings"
)

// Kind is what a thread is doing. It is empty when unknown.
type Kind string

// The kinds.
const (
	Python    Kind = "python"
	Lock      Kind = "lock"
	Shuffle   Kind = "shuffle"
	Memory    Kind = "memory"
	Files     Kind = "files"
	Database  Kind = "database"
	Network   Kind = "network"
	Sleeping  Kind = "sleeping"
	Waiting   Kind = "waiting"
	Computing Kind = "computing"
)

// Words is how a kind is put to people.
type Words struct {
	Doing  string // follows "it is"
	Action string
}

var words = map[Kind]Words{
	Python: {
		Doing:  "waiting on Python",
		Action: "Look in the stage's Python code for a loop, or a call with no timeout: py-spy dump on that host shows it",
	},
	Lock: {
		Doing:  "waiting for a lock",
		Action: "See in the executor's thread dump, in Spark's UI, which thread holds the lock",
	},
	Shuffle: {
		Doing:  "waiting for shuffled data",
		Action: "Check the hosts that ran the stage before, and their shuffle service",
	},
	Memory: {
		Doing:  "waiting for memory",
		Action: "Give the executors more memory, or fewer cores",
	},
	Files: {
		Doing:  "waiting for a file system",
		Action: "Check the file system that the stage reads or writes",
	},
	Database: {
		Doing:  "waiting for a database",
		Action: "Look for a slow query or a lock in that database, and give the connection a timeout",
	},
	Network: {
		Doing:  "waiting on the network",
		Action: "Check the service that the task calls, and give the call a timeout",
	},
	Sleeping: {
		Doing:  "sleeping",
		Action: "Look in the stage's code for a wait or a retry that never ends",
	},
	Waiting: {
		Doing:  "waiting for another thread",
		Action: "See in the executor's thread dump, in Spark's UI, what its other threads are doing",
	},
	Computing: {
		Doing:  "computing",
		Action: "Look in the stage's code for a loop, a costly regular expression or a join that multiplies rows",
	},
}

// Words reports false for a kind that is unknown.
func (k Kind) Words() (Words, bool) {
	found, known := words[k]
	return found, known
}

// Thread is one thread of a JVM.
type Thread struct {
	State  string   // as Java names it, such as RUNNABLE
	Frames []string // the innermost first
}

var (
	// A frame may start with its class loader and module, as in app//com.acme.Job or java.base@17/java.lang.Thread.
	framePrefix = regexp.MustCompile(`^(?:at )?(?:[^/($]*/)*`)

	inJava      = regexp.MustCompile(`^(java|javax|jdk|sun|com\.sun|scala)\.`)
	inFramework = regexp.MustCompile(`^(org\.apache\.(spark|hadoop|parquet|orc|http)|org\.sparkproject|io\.netty)\.`)
	inSleep     = regexp.MustCompile(`^java\.lang\.Thread\.sleep`)
	inSocket    = regexp.MustCompile(`^(java\.net\.\w*(Socket|Inet)|sun\.nio\.ch\.(Net|\w*Socket|\w*Poll|\w*Selector))`)
	inFile      = regexp.MustCompile(`^(java\.io\.(File|RandomAccessFile|UnixFile)|sun\.nio\.(fs\.|ch\.\w*File))`)
)

// waitsFor names what a thread that is not computing waits for, by the innermost frame that fits.
var waitsFor = []struct {
	kind  Kind
	frame *regexp.Regexp
}{
	{kind: Python, frame: regexp.MustCompile(`^org\.apache\.spark\.(api|sql\.execution)\.python\.`)},
	{kind: Memory, frame: regexp.MustCompile(`^org\.apache\.spark\.memory\.ExecutionMemoryPool`)},
	{kind: Shuffle, frame: regexp.MustCompile(`^org\.apache\.spark\.(storage\.ShuffleBlockFetcher|MapOutputTracker)`)},
	{kind: Files, frame: regexp.MustCompile(`^org\.apache\.hadoop\.(hdfs|fs)\.`)},
	{kind: Database, frame: regexp.MustCompile(`^(org\.postgresql|com\.mysql|org\.mariadb|[\w.]*\.jdbc)\.`)},
}

func (t Thread) plainFrames() []string {
	var frames []string
	for _, frame := range t.Frames {
		frame = framePrefix.ReplaceAllString(strings.TrimSpace(frame), "")
		if frame != "" {
			frames = append(frames, frame)
		}
	}
	return frames
}

// Kind tells what the thread is doing.
func (t Thread) Kind() Kind {
	frames := t.plainFrames()
	if len(frames) == 0 {
		return ""
	}
	own := t.kindOfInnermost(frames[0])
	if own == Computing || own == Lock {
		return own
	}
	for _, frame := range frames {
		for _, known := range waitsFor {
			if known.frame.MatchString(frame) {
				return known.kind
			}
		}
		// What lies further out only called the job's own code, and is not what that code waits for.
		if own == Sleeping && isOwnCode(frame) {
			break
		}
	}
	return own
}

// kindOfInnermost allows for Java calling a thread RUNNABLE while it waits for a socket or a disk.
func (t Thread) kindOfInnermost(frame string) Kind {
	switch {
	case t.State == "BLOCKED":
		return Lock
	case inSleep.MatchString(frame):
		return Sleeping
	case inSocket.MatchString(frame):
		return Network
	case inFile.MatchString(frame):
		return Files
	case t.State == "RUNNABLE":
		return Computing
	}
	return Waiting
}

func isOwnCode(frame string) bool {
	return !inJava.MatchString(frame) && !inFramework.MatchString(frame)
}

// Telling returns the frames that say most, in one line: the innermost, the first outside Java's own library, and
// the first outside Spark and Hadoop too.
func (t Thread) Telling() string {
	frames := t.plainFrames()
	if len(frames) == 0 {
		return ""
	}
	outsideJava := slices.IndexFunc(frames, func(frame string) bool { return !inJava.MatchString(frame) })
	ownCode := slices.IndexFunc(frames, isOwnCode)
	telling := []string{frames[0]}
	if outsideJava > 0 {
		telling = append(telling, frames[outsideJava])
	}
	if ownCode > outsideJava {
		telling = append(telling, frames[ownCode])
	}
	return t.State + " in " + strings.Join(telling, ", called from ")
}
