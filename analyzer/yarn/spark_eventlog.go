package yarn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/hjob-project/hjob/analyzer/internal/sparklog"
	"github.com/hjob-project/hjob/analyzer/units"
)

// maxRecordedLogBytes is the largest zipped event log that is read unasked. It holds some 100,000 tasks.
const maxRecordedLogBytes = 16 << 20

// errNoEventLog is no ErrNotFound: the server has the application, and may have its figures.
var errNoEventLog = errors.New("no event log")

// eventLog reads the attempt's event log, which costs the server no parsing.
func (s sparkSource) eventLog(ctx context.Context, mostBytes int64) (*sparklog.Log, error) {
	// A zip is read from its end, and may be too large to hold in memory.
	file, err := os.CreateTemp("", "hjob-eventlog-*.zip")
	if err != nil {
		return nil, fmt.Errorf("hjob could not save it to a temporary file: %w", err)
	}
	// Its settings hold secrets. Without a name it goes when it is closed, even if hjob is killed.
	_ = os.Remove(file.Name())
	defer file.Close() //nolint:errcheck // it is thrown away

	server := s.source.server
	var size int64
	err = s.source.spend(ctx, server, func() (err error) {
		size, err = s.download(ctx, file, mostBytes)
		return err
	})
	if err != nil {
		return nil, s.inSparksWords(err)
	}
	log, err := sparklog.ParseArchive(cancellable{ctx: ctx, file: file}, size)
	if err != nil {
		const longestReason = 200
		return nil, server.fail(errGarbled, "sent a log that hjob cannot read: %s", quoted(err.Error(), longestReason))
	}
	return log, nil
}

func (s sparkSource) download(ctx context.Context, to io.Writer, mostBytes int64) (int64, error) {
	e := s.source.errand
	server := s.source.server
	ctx, cancel := context.WithTimeout(ctx, e.timeout.D())
	defer cancel()
	// Spark refuses to send a zip to someone who asks for JSON.
	resp, err := e.send(ctx, server, s.source.path+"/logs", acceptAny)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close() //nolint:errcheck // nothing was written

	if resp.StatusCode == http.StatusNotFound {
		return 0, server.fail(errNoEventLog, "lists it, but cannot find its event log (404), "+
			"which may have been moved or deleted.")
	}
	if resp.StatusCode != http.StatusOK {
		return 0, server.statusError(resp)
	}
	body := &watchedBody{body: http.MaxBytesReader(nil, resp.Body, mostBytes)}
	size, err := io.Copy(to, body)
	_, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case isTooLarge:
		return 0, failure(errTooLarge, "it is over %s when zipped.", units.Memory(mostBytes))
	case body.failed != nil:
		return 0, server.transportError(body.failed, e.timeout)
	case err != nil:
		return 0, failure(errRefused, "hjob could not save it to a temporary file: %v", err)
	}
	return size, nil
}

// cancellable ends the reading of a long log when nobody waits for it any more.
type cancellable struct {
	ctx  context.Context
	file io.ReaderAt
}

func (c cancellable) ReadAt(p []byte, offset int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.file.ReadAt(p, offset)
}
