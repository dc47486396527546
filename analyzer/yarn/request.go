package yarn

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/jsonstream"
)

// An errand is one piece of work against a cluster, with its own allowance of requests.
type errand struct {
	*Client
	left    int // requests, retries included
	tries   uint
	timeout units.Span

	token string // Knox's, for the job that is being read

	// These are for the logs of that job.
	wish    *logWish // nil if none are wanted
	places  logPlaces
	secrets analyzer.Properties // all its settings, whose secrets a log may repeat

	tez tezFindings

	// These are of the latest reply.
	serverClock time.Time
	droppedRows int
}

func (c *Client) errand(requests int) *errand {
	return &errand{Client: c, left: requests, tries: 3, timeout: c.settings.Timeout}
}

// reserve keeps some requests for later, until release is called.
func (e *errand) reserve(requests int) (release func()) {
	e.left -= requests
	return func() { e.left += requests }
}

// fromManager asks the active ResourceManager.
func (e *errand) fromManager(ctx context.Context, path string, decode decoder) error {
	return e.retry(ctx, func() error { return e.tryEachManager(ctx, path, decode) })
}

// tryEachManager starts with the one that answered last, and stops at the first that answers.
func (e *errand) tryEachManager(ctx context.Context, path string, decode decoder) error {
	var messages []string
	var kind error // of the first failure that is more than being on standby
	first := int(e.active.Load())
	for i := range e.managers {
		index := (first + i) % len(e.managers)
		err := e.get(ctx, e.managers[index], path, decode)
		if ctx.Err() != nil || errors.Is(err, errBudget) {
			return err
		}
		if err == nil || errors.Is(err, ErrNotFound) {
			e.active.Store(int32(index))
			return err
		}
		messages = append(messages, err.Error())
		if kind == nil || errors.Is(kind, errRedirected) {
			kind = errors.Unwrap(err)
		}
	}
	return &serverError{kind: kind, message: strings.Join(messages, " ")}
}

// from asks one server.
func (e *errand) from(ctx context.Context, s *server, path string, decode decoder) error {
	return e.retry(ctx, func() error { return e.get(ctx, s, path, decode) })
}

// retry repeats what may pass at once. A slow server is not asked again: that would only add to its load.
func (e *errand) retry(ctx context.Context, try func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 200 * time.Millisecond
	var last error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		last = try()
		mayPass := errors.Is(last, ErrUnreachable) || errors.Is(last, errBroken)
		worthAnotherTry := mayPass && e.left > 0
		if last != nil && !worthAnotherTry {
			return struct{}{}, backoff.Permanent(last)
		}
		return struct{}{}, last
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(e.tries))
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return last
}

// get makes exactly one request for JSON.
func (e *errand) get(ctx context.Context, s *server, path string, decode decoder) error {
	return e.spend(ctx, s, func() error { return e.exchange(ctx, s, path, decode) })
}

// spend makes one of the errand's requests, when the cluster's rate allows.
func (e *errand) spend(ctx context.Context, s *server, exchange func() error) error {
	if e.left <= 0 {
		return errBudget
	}
	e.left--
	if err := e.awaitTurn(ctx); err != nil {
		return err
	}
	err := exchange()
	if ctx.Err() != nil && err != nil {
		return ctx.Err()
	}
	if e.observe != nil {
		e.observe(s.role, e.outcome(err))
	}
	return err
}

func (e *errand) awaitTurn(ctx context.Context) error {
	if err := e.turns.enter(ctx, e.background); err != nil {
		return err
	}
	err := e.limiter.Wait(ctx)
	e.turns.leave()
	if err != nil {
		<-ctx.Done() // the limiter gives up early when the deadline is nearer than the next turn
		return ctx.Err()
	}
	return nil
}

// outcome is the word for the latest request that Options.Observe gets.
func (e *errand) outcome(err error) string {
	switch {
	case err != nil:
		return errors.Unwrap(err).Error()
	case e.droppedRows > 0:
		return "partial"
	}
	return "ok"
}

// exchange sends a request and decodes its reply. Its errors are all a server's failures.
func (e *errand) exchange(ctx context.Context, s *server, path string, decode decoder) error {
	ctx, cancel := context.WithTimeout(ctx, e.timeout.D())
	defer cancel()
	resp, err := e.send(ctx, s, path, acceptJSON)
	if err != nil {
		return err
	}
	defer resp.Body.Close() //nolint:errcheck // nothing was written

	e.serverClock, _ = http.ParseTime(resp.Header.Get("Date")) // zero if there is none
	// An old ResourceManager on standby answers 200, with a Refresh header.
	if resp.StatusCode != http.StatusOK || resp.Header.Get("Refresh") != "" {
		return s.statusError(resp)
	}
	return e.decodeBody(s, resp.Body, decode)
}

func (e *errand) decodeBody(s *server, source io.ReadCloser, decode decoder) error {
	limited := &watchedBody{body: http.MaxBytesReader(nil, source, maxReplyBytes)}
	body := bufio.NewReader(limited)
	const enoughToTellJSON = 64
	start, _ := body.Peek(enoughToTellJSON)
	isJSON := jsonstream.StartsAsObject(start) || jsonstream.StartsAsList(start)
	if limited.failed == nil && !isJSON {
		return s.fail(errGarbled, "answered with a web page or plain text, not JSON. "+
			"Check the address and port, and whether a login page or proxy is in the way.")
	}
	reply := jsonstream.NewReader(body, replyAllowance)
	err := decode(reply)
	e.droppedRows = reply.Dropped()
	switch {
	case limited.failed != nil:
		return s.transportError(limited.failed, e.timeout)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return s.transportError(io.ErrUnexpectedEOF, e.timeout)
	case errors.Is(err, errEmpty):
		return s.fail(errBroken, "sent a reply with nothing in it. Try again; "+
			"if that keeps happening, see that server's log.")
	case errors.Is(err, jsonstream.ErrTooMuch):
		return s.fail(errTooLarge, "sent a reply that holds more than hjob reads at once.")
	case err != nil:
		return s.fail(errGarbled, "sent a reply that hjob cannot read: %v. Check that this is the address of a %s.",
			err, s.role)
	}
	_, _ = io.CopyN(io.Discard, body, 4<<10) // a connection is reused only if its reply was read to the end
	return nil
}

// watchedBody remembers a failure to read a reply, to tell it apart from a fault in the reply's content.
type watchedBody struct {
	body   io.Reader
	failed error
}

func (w *watchedBody) Read(p []byte) (int, error) {
	if w.failed != nil {
		return 0, w.failed
	}
	n, err := w.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failed = err
	}
	return n, err
}
