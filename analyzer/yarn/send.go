package yarn

import (
	"context"
	"net/http"
)

// The kinds of reply that are asked for.
const (
	acceptJSON = "application/json"
	acceptText = "text/plain"
	acceptHTML = "text/html"
)

// send makes a request to any server, and keeps the password from a node. It returns a reply of any status, whose
// body the caller closes.
func (e *errand) send(ctx context.Context, s *server, path, accept string) (*http.Response, error) {
	req, err := s.request(ctx, path)
	if err != nil {
		return nil, s.transportError(err, e.timeout)
	}
	req.Header.Set("Accept", accept)
	client := e.http
	if s.role == roleNM {
		client = e.toNodes
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, s.transportError(err, e.timeout)
	}
	e.droppedRows = 0
	return resp, nil
}

func isDenyingStatus(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}
