package yarn

import (
	"log"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
)

// logLines passes on each line of a log.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestAKerberosSessionEndsWithTheClientThatHadIt(t *testing.T) {
	logged := make(logLines, 1)
	session := client.NewWithPassword("hjob", "EXAMPLE.COM", "unused", config.New(), client.Logger(log.New(logged, "", 0)))
	new(negotiator).beginSession(session)

	runtime.GC()

	select {
	case line := <-logged:
		if !strings.Contains(line, "destroyed") {
			t.Errorf("the library logged %q, want that the session was destroyed", line)
		}
	case <-time.After(30 * time.Second):
		t.Error("the session outlived its client, and would go on logging in")
	}
}
