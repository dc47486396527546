package cli

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/commands"
)

// readPiped reads standard input. Text with no run's id may be a scheduler's notice, so its start is sent along.
func readPiped(stdin io.Reader, request *commands.Request) error {
	start, whole, err := peek(stdin)
	if err != nil {
		return err
	}
	request.Jobs, err = files.ReadStream(whole)
	hasID := slices.ContainsFunc(request.Jobs, func(job *analyzer.Job) bool { return !job.ID.IsZero() })
	isUnreadable := err != nil && !errors.Is(err, files.ErrNotHadoop)
	if hasID || isUnreadable || len(start) == 0 {
		return err
	}
	request.Piped = string(start)
	return nil
}

// peek returns the start of some input, and a reader of all of it.
func peek(input io.Reader) (start []byte, whole io.Reader, err error) {
	const mostBytes = 16 << 10
	start, err = io.ReadAll(io.LimitReader(input, mostBytes))
	if err != nil || len(start) < mostBytes {
		return start, bytes.NewReader(start), err
	}
	// A file stays one, so that it can be refused for its size before it is read.
	if file, isFile := input.(io.Seeker); isFile {
		if _, err := file.Seek(-mostBytes, io.SeekCurrent); err == nil {
			return start, input, nil
		}
	}
	return start, io.MultiReader(bytes.NewReader(start), input), nil
}
