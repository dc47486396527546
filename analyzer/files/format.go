package files

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files/internal/csv"
	"github.com/hjob-project/hjob/analyzer/files/internal/jhist"
	"github.com/hjob-project/hjob/analyzer/internal/seqfile"
	"github.com/hjob-project/hjob/analyzer/internal/sparklog"
	"github.com/hjob-project/hjob/analyzer/internal/tezlog"
)

// format is one kind of input.
type format struct {
	// starts tests a file's first bytes, once it is unpacked.
	starts func(head []byte) bool

	// It has a reader and a limit, or else the reason why it is refused.
	read    func(*source) ([]*analyzer.Job, error)
	limit   limit
	refusal error

	// importable says that Walk takes it. Walk uses rows, if that is set, so that a bad row is skipped by itself.
	importable bool
	rows       func(*source, DateOrder) (iter.Seq[csv.Row], error)

	// tez is set for Tez's history, some of whose files are read in groups.
	tez tezKind
}

// formats is tried in order, and the first whose test passes is taken. The last takes whatever is left.
var formats []format

// The table is filled here because it refers to itself: readers open the files beside their own.
func init() {
	formats = []format{
		mistake("%PDF-", "a PDF", "copy the job's output out of it as text"),
		{starts: isZip, read: readArchive, limit: eventLogLimit, importable: true},
		mistake("\xd0\xcf\x11\xe0", "an Excel or Word file", "save it as CSV or as text"),
		{starts: isTar, refusal: errors.New("this is a tar archive; unpack it first")},
		mistake("\xfd7zXZ", "compressed with xz", "unpack it first"),
		mistake("\x89PNG", "a picture", "copy the job's output as text"),
		mistake("\xff\xd8\xff", "a picture", "copy the job's output as text"),
		mistake("crc\x00", "a Hadoop checksum file", "name the .jhist file or event log beside it"),
		{starts: isBlank, refusal: errEmpty},

		{starts: jhist.Is, read: readHistory, limit: historyLimit, importable: true},
		{starts: sparklog.Is, read: readEventLog, limit: eventLogLimit, importable: true},
		{starts: tezlog.IsProto, read: readProtoHistory, limit: tezLimit, importable: true, tez: protoDAG},
		{starts: tezlog.IsSimple, read: readSimpleHistory, limit: tezLimit, importable: true, tez: simpleHistory},
		{starts: seqfile.Is, refusal: errOtherSequenceFile},
		{starts: jhist.IsHadoop1, refusal: errHadoop1},
		{starts: isBinary, refusal: errBinary},

		// From here on, a file is text.
		{starts: jhist.IsConf, read: readHistoryBeside, limit: confLimit},
		{starts: isLogs, read: readLogs, limit: logsLimit},
		{starts: tezlog.IsTimeline, read: readTimeline, limit: replyLimit, importable: true, tez: timelineReply},
		{starts: isReply, read: readReplies, limit: replyLimit},
		{starts: csv.Is, read: readTable, limit: tableLimit, importable: true, rows: tableRows},

		{starts: func([]byte) bool { return true }, read: readText, limit: textLimit},
	}
}

// mistake is a format that people pick by mistake, known by its magic number.
func mistake(magic, what, fix string) format {
	return format{
		starts:  func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) },
		refusal: fmt.Errorf("this is %s; %s", what, fix),
	}
}

var (
	errEmpty  = errors.New("this is empty; check the command or copy that made it")
	errFolder = errors.New("this is a folder; name one history file or event log in it, or read them all with hjob import")
	errBinary = errors.New("this is binary data of an unknown kind; " +
		"hjob reads .jhist files, Spark's event logs, Tez's history, console output, saved REST replies and CSV")
	errOtherSequenceFile = errors.New("this is a SequenceFile, but not of Tez's history; name a file under dag_data")
	errHadoop1           = errors.New("this is a history file in Hadoop 1's text format, which hjob does not read; " +
		"give it what the job's client printed instead")
)

func formatOfFile(head []byte) format {
	first := slices.IndexFunc(formats, func(f format) bool { return f.starts(head) })
	return formats[first]
}

func isTar(head []byte) bool {
	const (
		magicOffset = 257
		headerBytes = 512
	)
	hasMagic := len(head) > magicOffset && bytes.HasPrefix(head[magicOffset:], []byte("ustar"))
	// Text could have those letters there by chance.
	return hasMagic && isBinary(head[:min(len(head), headerBytes)])
}

func isBlank(head []byte) bool {
	isWholeFile := len(head) < headBytes
	return isWholeFile && len(bytes.Trim(head, "\ufeff \t\r\n")) == 0
}

// isBinary allows for the few control characters that logs and exports have.
func isBinary(head []byte) bool {
	const (
		usualControls   = "\t\n\r\x1b\b\f"
		alwaysAllowed   = 2
		bytesPerControl = 20
	)
	controls := 0
	for _, c := range head {
		if c < ' ' && strings.IndexByte(usualControls, c) < 0 {
			controls++
		}
	}
	return controls > max(alwaysAllowed, len(head)/bytesPerControl)
}
