package yarn

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	// maxLogReplyBytes has room for a page with the tails of all a container's files, escaped.
	maxLogReplyBytes = 8 << 20
	// notAuthorized is in what every server says when a job's ACL hides its logs, whatever the status.
	notAuthorized = "not authorized to view"
)

// ask makes one request for a log, unless the server has already shown that it is no use.
func (r *logReading) ask(ctx context.Context, s *server, path, accept string) ([]byte, error) {
	if err := r.closed[s.base]; err != nil {
		return nil, err
	}
	var body []byte
	err := r.spend(ctx, s, func() (err error) {
		body, err = r.exchangeLog(ctx, s, path, accept)
		return err
	})
	for _, lasting := range []error{ErrDenied, ErrUnreachable, errSlow, errRefused, errTooLarge} {
		if errors.Is(err, lasting) {
			r.closed[s.base] = err
		}
	}
	return body, err
}

func (e *errand) exchangeLog(ctx context.Context, s *server, path, accept string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, e.timeout.D())
	defer cancel()
	resp, err := e.send(ctx, s, path, accept)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close() //nolint:errcheck // nothing was written
	if resp.StatusCode != http.StatusOK {
		return nil, s.logStatusError(readRefusal(resp))
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxLogReplyBytes+1))
	switch {
	case err != nil:
		return nil, s.transportError(err, e.timeout)
	case len(body) > maxLogReplyBytes:
		return nil, s.fail(errTooLarge, "sent over %s when asked for the end of it.", units.Memory(maxLogReplyBytes))
	}
	return body, nil
}

// logStatusError quotes nothing of the reply: everyone may see a gap, and a log is only for some.
func (s *server) logStatusError(reply refusal) error {
	isRedirect := reply.StatusCode/100 == 3
	switch {
	case isDenyingStatus(reply.StatusCode) || bytes.Contains(reply.body, []byte(notAuthorized)):
		return s.deniesLog()
	case isRedirect || reply.StatusCode == http.StatusNotFound:
		return s.lacksLog()
	}
	return s.fail(errBroken, "answered with status %d.", reply.StatusCode)
}

func (s *server) lacksLog() error {
	if s.role == roleNM {
		return s.fail(ErrNotFound, "does not have it. Without log aggregation, a node keeps logs for a few hours.")
	}
	return s.fail(ErrNotFound, "does not have it. It may have been deleted, or may not be aggregated yet.")
}

func (s *server) deniesLog() error {
	return s.fail(ErrDenied, "denied access. hjob's user must be able to log in there, "+
		"and be in the job's view ACL, such as mapreduce.job.acl-view-job.")
}

func (s *server) sentNoLog() error {
	return s.fail(errGarbled, "answered with something that is not a log. A login page or proxy may be in the way.")
}
