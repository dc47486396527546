//go:build soak

package soak

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
)

// questions between them read every part of a store.
var questions = [][]string{
	{"jobs", "--json"},
	{"history", "load_7", "--json"},
	{"alerts", "--json"},
	{"alerts", "--changes", "--json"},
	{"subscriptions", "--json"},
	{"usage", "--since", "all", "--by", "name", "--json"},
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p *process) storePath() string { return filepath.Join(p.site.Dir, "hjob.db") }

func (p *process) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.binary, args...)
	for name, value := range p.site.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// run fails the test if hjob hangs or crashes.
func (p *process) run(args ...string) rig.Output {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	var out, errs strings.Builder
	cmd := p.command(ctx, args...)
	cmd.Stdout = &out
	cmd.Stderr = &errs
	_ = cmd.Run()
	status := cmd.ProcessState.ExitCode()
	if status != 0 && status != 1 {
		p.t.Fatalf("hjob %q hung or crashed, with status %d:\n%s", args, status, errs.String())
	}
	return rig.Output{Out: out.String(), Err: errs.String(), Status: status}
}

func (p *process) answers() (answers []string) {
	for _, question := range questions {
		output := p.run(question...)
		if output.Status != 0 || output.Out == "" {
			p.t.Fatalf("hjob %q: %s", question, output.Err)
		}
		answers = append(answers, output.Out)
	}
	return answers
}

func (p *process) awaitLog(text string) {
	p.t.Helper()
	rig.Eventually(p.t, time.Minute, text, func() bool { return strings.Contains(p.site.Log.String(), text) })
}

// use gives a store runs, subscriptions, mutes, claims, sent alerts, waiting messages and free pages.
func (p *process) use(hadoop *replay.Cluster, imported int) {
	var table strings.Builder
	table.WriteString("job_id,name,start,duration_seconds,state\n")
	for i := range imported {
		start := time.Now().Add(-time.Duration(i+1) * time.Minute).UTC().Format(time.RFC3339)
		fmt.Fprintf(&table, "job_1600000000000_%d,load_%d,%s,%d,SUCCEEDED\n", i+1, i%20, start, 30+i%7)
	}
	for _, args := range [][]string{
		{"import", p.site.Write("runs.csv", table.String())},
		{"subscribe", "fails_*", "--channel", rig.General},
		{"mute", "load_3", "30d", "--everyone"},
		{"claim", "load_4", "--user", rig.Bo},
	} {
		if output := p.run(args...); output.Status != 0 {
			p.t.Fatalf("hjob %q: %s", args, output.Err)
		}
	}
	for _, name := range []string{"fails_first", "fails_second"} {
		for back := 3; back > 0; back-- {
			hadoop.Add(replay.Job{Name: name, User: "ana", Submit: time.Now().AddDate(0, 0, -back)})
		}
	}
	fails := func(name string) {
		rig.Eventually(p.t, time.Minute, name+"'s history", func() bool {
			return strings.Count(p.run("history", name, "--json").Out, "input_bytes") == 3
		})
		hadoop.Add(replay.Job{Name: name, User: "ana", Runs: time.Second, Outcome: analyzer.Failed, Error: "Error: Java heap space"})
	}
	p.start()
	p.awaitLog("hjob is serving")
	fails("fails_first")
	p.site.Await(time.Minute, rig.Ana, "fails_first failed")
	p.site.Slack.Fail(fakeslack.Fault{Method: "chat.postMessage", Status: 503})
	fails("fails_second")
	p.awaitLog("will be tried again")
	p.end(syscall.SIGTERM)
	p.site.Slack.ClearFaults()
}

func TestFlips(t *testing.T) {
	const flips = 1000
	hadoop := &replay.Cluster{}
	p := newProcess(t, hadoop)
	p.use(hadoop, 2000)
	want := p.answers()
	backupPath := filepath.Join(p.site.Dir, "backup.db")
	p.site.Run("backup", backupPath)
	goodBackup, err := os.ReadFile(backupPath)
	must(t, err)
	good, err := os.ReadFile(p.storePath())
	must(t, err)

	random := rand.New(rand.NewPCG(13, 0))
	outcomes := map[string]int{}
	for range flips {
		offset := somewhereUsed(random, good)
		flipped := bytes.Clone(good)
		flipped[offset] ^= 1 << random.IntN(8)
		must(t, os.WriteFile(p.storePath(), flipped, 0o600))
		must(t, os.WriteFile(backupPath, goodBackup, 0o600))
		outcome := p.afterFlip(want, backupPath)
		outcomes[outcome]++
		backup, err := os.ReadFile(backupPath)
		must(t, err)
		if outcome != "harmless" && !bytes.Equal(backup, goodBackup) {
			t.Errorf("a flip at byte %d was %s, and the good backup was replaced", offset, outcome)
		}
		if outcome == "silent" {
			t.Errorf("a flip at byte %d changed an answer without a word", offset)
		}
	}
	t.Logf("%d flips in a store of %d bytes: %v", flips, len(good), outcomes)
	if outcomes["refused"] == 0 || outcomes["harmless"] == 0 {
		t.Error("the flips did not reach both used and free pages")
	}
}

// somewhereUsed picks a byte that is not in a stretch of zeros, since much of the file is.
// One time in three it is near the front of a page, where the structure lies.
func somewhereUsed(random *rand.Rand, content []byte) int {
	const pageSize, front, stretch = 16 << 10, 128, 32
	for {
		offset := random.IntN(len(content))
		if random.IntN(3) == 0 {
			offset = offset/pageSize*pageSize + random.IntN(front)
		}
		around := content[offset/stretch*stretch:][:stretch]
		if len(bytes.Trim(around, "\x00")) > 0 {
			return offset
		}
	}
}

// afterFlip asks every question, backs the store up, writes to it, and says what came of the damage.
func (p *process) afterFlip(want []string, backupPath string) (outcome string) {
	outcome = "harmless"
	for i, question := range questions {
		switch output := p.site.Pipe("", question...); {
		case output.Status != 0 && strings.Contains(output.Err, "hjob.db"):
			outcome = "refused"
		case strings.Contains(output.Err, "damaged"):
			outcome = "reported"
		case output.Out != want[i]:
			return "silent"
		}
	}
	backedUp := p.run("backup", backupPath).Status == 0
	written := p.run("subscribe", "new", "--user", rig.Ana).Status == 0
	if outcome == "refused" && written {
		p.t.Error("a store that could not be read was written to")
	}
	stillWhole := backedUp && written && p.site.Run(questions[0]...) == want[0]
	if outcome == "harmless" && !stillWhole {
		return "silent"
	}
	return outcome
}

func TestAnUpgradeSurvivesBeingKilled(t *testing.T) {
	const rounds = 30
	hadoop := &replay.Cluster{}
	p := newProcess(t, hadoop)
	current := p.binary
	p.binary = rig.BuildRelease(t, rig.FirstRelease)
	p.use(hadoop, 20_000)
	old, err := os.ReadFile(p.storePath())
	must(t, err)
	fromRelease := p.answers()
	p.binary = current
	for i, answer := range p.answers() {
		if answer != fromRelease[i] {
			t.Errorf("hjob %q answers otherwise than the release", questions[i])
		}
	}

	// A verb that writes upgrades the store, and this one then changes nothing.
	upgrade := []string{"unsubscribe", "nothing", "--user", rig.Ana}
	began := time.Now()
	p.run(upgrade...)
	took := time.Since(began)
	random := rand.New(rand.NewPCG(*seed, 1))
	interrupted := 0
	for range rounds {
		must(t, os.WriteFile(p.storePath(), old, 0o600))
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.Float64()*1.1*float64(took)))
		_ = p.command(ctx, upgrade...).Run()
		cancel()
		if drafts, _ := filepath.Glob(filepath.Join(p.site.Dir, ".hjob-upgrade-*")); len(drafts) > 0 {
			interrupted++
		}
		p.run(upgrade...)
		drafts, _ := filepath.Glob(filepath.Join(p.site.Dir, ".hjob-upgrade-*"))
		if fmt.Sprint(p.answers()) != fmt.Sprint(fromRelease) || len(drafts) > 0 {
			t.Fatalf("after a kill, the store answers otherwise, or %v is left", drafts)
		}
	}
	p.start()
	p.site.Await(10*time.Minute, rig.Ana, "fails_second failed")
	t.Logf("seed %d: an upgrade of 20,000 runs takes %v; %d of %d kills fell inside one", *seed, took, interrupted, rounds)
	if interrupted == 0 {
		t.Error("no upgrade was interrupted")
	}
}

func TestServeRunsInLittleAddressSpaceAndOutlivesSIGHUP(t *testing.T) {
	p := newProcess(t, &replay.Cluster{})
	limited := p.site.Write("limited", fmt.Sprintf("#!/bin/sh\nulimit -v %d && exec %s \"$@\"\n", 4<<20, p.binary))
	must(t, os.Chmod(limited, 0o700))
	p.binary = limited
	p.start()
	p.awaitLog("hjob is serving")
	must(t, p.cmd.Process.Signal(syscall.SIGHUP))
	p.awaitLog("SIGHUP")
	rig.Want(t, p.run("doctor").Out, "is sound")
	if status := p.end(syscall.SIGTERM); status != 0 {
		t.Errorf("it ended with status %d", status)
	}
}
