package control

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/commands"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bare is a server with no configuration.
type bare struct{}

func (bare) Env() *commands.Env { return &commands.Env{Now: time.Now} }

func (bare) Status() Status { return Status{} }

func TestAStoreIsReachedUnderAnyOfItsNames(t *testing.T) {
	long := strings.Repeat("n", 200)
	for about, name := range map[string]string{
		"a short name":     "hjob.db",
		"a long name":      long,
		"the longest name": strings.Repeat("n", 255),
		"a deep folder":    filepath.Join(long, long, "hjob.db"),
	} {
		t.Run(about, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			link := filepath.Join(t.TempDir(), "link.db")
			must(t, os.MkdirAll(filepath.Dir(path), 0o700))
			must(t, os.WriteFile(path, nil, 0o600))
			must(t, os.Symlink(path, link))
			listener, err := Listen(link)
			must(t, err)
			server := &http.Server{Handler: Handler(bare{})}
			go server.Serve(listener) //nolint:errcheck // it ends with Close
			defer server.Close()      //nolint:errcheck // nothing is in progress

			for _, asked := range []string{path, link} {
				client := Dial(asked)
				if client == nil {
					t.Fatalf("nobody answers at %s", asked)
				}
				result, err := client.Run(t.Context(), commands.Request{Verb: "help", Caller: commands.Caller{Terminal: true}})
				if err != nil || len(result.Reply.Blocks) == 0 {
					t.Errorf("%+v, %v", result, err)
				}
			}
		})
	}
}
