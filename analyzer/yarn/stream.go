package yarn

import (
	"context"
	"errors"
	"io"
	"net/http"
)

// stream makes one request whose reply goes to a parser of its own. The parser's errors must be safe to show.
func (e *errand) stream(ctx context.Context, s *server, path string, parse func(io.Reader) error) error {
	return e.retry(ctx, func() error {
		return e.spend(ctx, s, func() error { return e.exchangeStream(ctx, s, path, parse) })
	})
}

func (e *errand) exchangeStream(ctx context.Context, s *server, path string, parse func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, e.timeout.D())
	defer cancel()
	isLog := s.role != roleATS
	accept := acceptJSON
	if isLog {
		accept = acceptText
	}
	resp, err := e.send(ctx, s, path, accept)
	if err != nil {
		return err
	}
	defer resp.Body.Close() //nolint:errcheck // nothing was written

	e.serverClock, _ = http.ParseTime(resp.Header.Get("Date")) // zero if there is none
	switch {
	case resp.StatusCode != http.StatusOK && isLog:
		return s.logStatusError(readRefusal(resp))
	case resp.StatusCode != http.StatusOK:
		return s.statusError(resp)
	}
	body := &watchedBody{body: http.MaxBytesReader(nil, resp.Body, maxReplyBytes)}
	err = parse(body)
	switch {
	case body.failed != nil:
		return s.transportError(body.failed, e.timeout)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return s.transportError(err, e.timeout)
	case err != nil:
		return s.fail(errGarbled, "sent a reply that hjob cannot read: %v.", err)
	}
	return nil
}
