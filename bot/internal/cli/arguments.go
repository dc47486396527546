package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/commands"
)

// The arguments of diagnose and compare may be files. Only the terminal reads those.

const standardInput = "-"

func (in *invocation) readForDiagnose(c *config.Config, request *commands.Request) error {
	if len(request.Args) == 0 && hasInput(in.Stdin) {
		request.Args = []string{standardInput}
	}
	if namesSeveralJobs(request.Args) {
		return usagef("diagnose takes one job at a time, and got %d arguments. "+
			"hjob compare takes two, and hjob import any number", len(request.Args))
	}
	request.Text = strings.Join(request.Args, " ")
	if len(request.Args) != 1 {
		return nil // the words of a name, or of some output
	}
	if request.Args[0] == standardInput && !in.isForPipeline() {
		return readPiped(in.Stdin, request)
	}
	jobs, err := in.readFile(c, request.Args[0])
	request.Jobs = jobs
	return err
}

// namesSeveralJobs tells a list of files or ids from a name in several words, and from output in quotes.
func namesSeveralJobs(args []string) bool {
	severalFiles := len(args) > 1 && slices.ContainsFunc(args, exists)
	severalIDs := len(analyzer.FindIDs(strings.Join(args, " "))) > 1
	isQuotedOutput := strings.ContainsAny(strings.Join(args, ""), " \n")
	return severalFiles || (severalIDs && !isQuotedOutput)
}

// readForCompare puts an empty argument in each file's place, which stands for the next of the request's jobs.
func (in *invocation) readForCompare(c *config.Config, request *commands.Request) error {
	request.Args = slices.Clone(request.Args)
	for i, arg := range request.Args {
		jobs, err := in.readFile(c, arg)
		if err != nil {
			return err
		}
		if jobs != nil {
			request.Args[i] = ""
			request.Jobs = append(request.Jobs, commands.MostTelling(jobs))
		}
	}
	return nil
}

// A history file's name holds an id too, but has more.
var onlyAnID = regexp.MustCompile(`(?i)^(job|application|appattempt|task|attempt|container|vertex)(_[a-z]?\d+|_[mr])+$`)

// Tez names a DAG's protobuf history after the DAG and its master's attempt, which makes a fourth number.
var onlyADAG = regexp.MustCompile(`(?i)^dag(_\d+){3}$`)

// readFile returns no jobs and no error for an argument that is an id, a URL or a name.
func (in *invocation) readFile(c *config.Config, arg string) ([]*analyzer.Job, error) {
	switch {
	case arg == standardInput:
		return files.ReadStream(in.Stdin)
	case onlyAnID.MatchString(arg), onlyADAG.MatchString(arg), strings.Contains(arg, "://"):
		return nil, nil
	case exists(arg):
		jobs, err := files.Read(arg)
		if err != nil && in.isStoredName(c, arg) {
			return nil, nil // a job is often named after its script or its folder
		}
		return jobs, err
	case looksLikePath(arg) && !in.isStoredName(c, arg):
		return nil, fmt.Errorf("there is no file %s", arg)
	}
	return nil, nil
}

var usualExtensions = []string{".jhist", ".xml", ".gz", ".txt", ".log", ".json", ".csv", ".out"}

func looksLikePath(arg string) bool {
	hasFolder := strings.HasPrefix(arg, "/") || strings.HasPrefix(arg, "./")
	return hasFolder || slices.Contains(usualExtensions, filepath.Ext(arg))
}

func (in *invocation) isStoredName(c *config.Config, name string) bool {
	if _, isID := analyzer.ParseID(name); isID {
		return false
	}
	b, err := in.connect(c, false)
	if err != nil {
		return false
	}
	defer b.close()
	if b.server == nil && b.env.Store == nil {
		return false
	}
	request := commands.Request{Verb: "history", Args: []string{name}, Flags: map[string]string{"limit": "1"}}
	_, err = b.run(in.ctx, request)
	return err == nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// hasInput tells a pipe or a file from a terminal, and from no input at all.
func hasInput(stdin io.Reader) bool {
	file, ok := stdin.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil {
		return false
	}
	isPipe := info.Mode()&os.ModeNamedPipe != 0
	isFileWithContent := info.Mode().IsRegular() && info.Size() > 0
	return isPipe || isFileWithContent
}
