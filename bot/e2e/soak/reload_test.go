//go:build soak

package soak

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestAStormOfSIGHUPLosesNoAlertAndRepeatsNone(t *testing.T) {
	const failures = 20
	const reloadsEach = 10
	t.Logf("seed %d", *seed)
	random := rand.New(rand.NewPCG(*seed, 0))
	hadoop := &replay.Cluster{}
	p := newProcess(t, hadoop)
	name := func(i int) string { return fmt.Sprintf("load_%c", 'a'+i) }
	for i := range failures {
		p.site.Slack.AddUser(fmt.Sprint("U", i, "X"), name(i)+"@example.com")
		for daysAgo := range 3 {
			hadoop.Add(replay.Job{Name: name(i), Submit: time.Now().AddDate(0, 0, -daysAgo-1)})
		}
	}
	path := p.site.Env["HJOB_CONFIG"]
	file, err := os.ReadFile(path)
	must(t, err)
	p.start()
	p.awaitLog("connected to Slack")

	for i := range failures {
		hadoop.Add(replay.Job{
			Name:    name(i),
			User:    name(i),
			Runs:    200 * time.Millisecond,
			Outcome: analyzer.Failed,
			Error:   fmt.Sprintf("java.lang.IllegalStateException: %s is broken", name(i)),
		})
		for version := range reloadsEach {
			next := p.site.Write("next.toml", fmt.Sprintf("queues.open = ['q%d']\n%s", version, file))
			must(t, os.Rename(next, path))
			for range 1 + random.IntN(3) {
				must(t, p.cmd.Process.Signal(syscall.SIGHUP))
			}
			time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
		}
	}
	for i := range failures {
		p.site.Await(time.Minute, fmt.Sprint("U", i, "X"), name(i))
	}
	rig.Want(t, p.run("doctor").Out, "running with these settings")

	// Signals keep coming while it stops, until it is gone.
	process := p.cmd.Process
	go func() {
		for process.Signal(syscall.SIGHUP) == nil {
			time.Sleep(time.Millisecond)
		}
	}()
	if status := p.end(syscall.SIGTERM); status != 0 {
		t.Errorf("it ended with status %d", status)
	}
	for i := range failures {
		if heard := p.site.Slack.MessagesIn(fmt.Sprint("U", i, "X")); len(heard) != 1 {
			t.Errorf("the owner of %s heard %d times", name(i), len(heard))
		}
	}
	log := p.site.Log.String()
	if connections := strings.Count(log, "connected to Slack"); connections != 1 {
		t.Errorf("it connected to Slack %d times", connections)
	}
	rig.Want(t, log, "!level=error", "!level=warning")
	t.Logf("%d reloads changed the configuration", strings.Count(log, "changed="))
}
