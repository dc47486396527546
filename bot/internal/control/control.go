// Package control lets the terminal's verbs reach a store that hjob serve is
// holding. It is HTTP over a Unix socket beside the store, which only its owner can open.
package control

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/hjob-project/hjob/commands"
)

// response is a Result whose Data stays as the server wrote it.
type response struct {
	commands.Result
	Data  json.RawMessage
	Error string
	Usage bool
	// Output is a piece of what the verb wrote to Request.Out. A response that has it has nothing else, and more follow.
	Output []byte `json:",omitempty"`
}

// pieces sends what is written to it as responses.
type pieces struct{ *json.Encoder }

func (p pieces) Write(output []byte) (int, error) {
	return len(output), p.Encode(struct{ Output []byte }{Output: output})
}

// Server is a running hjob serve. What it returns changes with a reload.
type Server interface {
	Env() *commands.Env
	Status() Status
}

// Handler runs each request with the configuration that is in force when it comes.
func Handler(server Server) http.Handler {
	mux := StatusHandler(server)
	mux.HandleFunc("POST /run", func(w http.ResponseWriter, r *http.Request) {
		encoder := json.NewEncoder(w)
		answer, err := run(server.Env(), r, pieces{encoder})
		if err != nil {
			answer = response{Error: err.Error(), Usage: errors.As(err, new(commands.UsageError))}
		}
		_ = encoder.Encode(answer)
	})
	mux.HandleFunc("GET /backup", func(w http.ResponseWriter, _ *http.Request) {
		env := server.Env()
		if err := env.Store.Backup(w); err != nil {
			env.Log.WithError(err).Error("a backup failed")
			panic(http.ErrAbortHandler) // so that half a copy is not taken for a whole one
		}
	})
	return mux
}

func run(env *commands.Env, r *http.Request, out io.Writer) (answer response, err error) {
	const pieceBytes = 64 << 10
	var request commands.Request
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return answer, err
	}
	buffered := bufio.NewWriterSize(out, pieceBytes)
	if r.URL.Query().Has("stream") {
		request.Out = buffered
	}
	if answer.Result, err = env.Run(r.Context(), request); err != nil {
		return answer, err
	}
	answer.Data, err = json.Marshal(answer.Result.Data)
	return answer, errors.Join(err, buffered.Flush())
}

// Client talks to a running hjob serve.
type Client struct{ http *http.Client }

// Dial returns nil when no serve is listening for this store.
func Dial(storePath string) *Client {
	// A serve of the first release has its socket beside a symbolic link, not beside the file.
	for _, path := range []string{socketPath(storePath), storePath + ".sock"} {
		probe, err := dial(context.Background(), path)
		if err != nil {
			continue
		}
		_ = probe.Close()
		transport := &http.Transport{
			DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx, path) },
			DisableKeepAlives: true,
		}
		return &Client{http: &http.Client{Transport: transport}}
	}
	return nil
}

func (c *Client) call(ctx context.Context, method, path string, body []byte, read func(*http.Response) error) error {
	req, err := http.NewRequestWithContext(ctx, method, "http://hjob"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	resp, err := c.http.Do(req)
	if err == nil {
		err = errors.Join(read(resp), resp.Body.Close())
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("hjob serve, which holds the store, did not finish answering: %w", err)
	}
	return err
}

// Run has the server carry out a request. The result's Data is JSON.
func (c *Client) Run(ctx context.Context, request commands.Request) (commands.Result, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return commands.Result{}, err
	}
	path := "/run"
	if request.Out != nil {
		path += "?stream"
	}
	var answer response
	var outErr error
	err = c.call(ctx, http.MethodPost, path, body, func(resp *http.Response) error {
		responses := json.NewDecoder(resp.Body)
		for outErr == nil {
			answer = response{}
			if err := responses.Decode(&answer); err != nil || answer.Output == nil {
				return err
			}
			_, outErr = request.Out.Write(answer.Output)
		}
		return nil
	})
	answer.Result.Data = answer.Data
	switch {
	case outErr != nil:
		err = outErr
	case answer.Usage:
		err = commands.UsageError(answer.Error)
	case answer.Error != "":
		err = errors.New(answer.Error)
	}
	return answer.Result, err
}

// Backup copies the server's store to w.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	return c.call(ctx, http.MethodGet, "/backup", nil, func(resp *http.Response) error {
		_, err := io.Copy(w, resp.Body)
		return err
	})
}
