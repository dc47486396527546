//go:build hadoop

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hjob-project/hjob/bot/e2e/cluster"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

const (
	hostileName = "<!channel> *x* <http://a|b>"
	password    = "correct-horse-battery"
)

func TestDiagnoseRealJobs(t *testing.T) {
	secrets := []string{"db.password=" + password, "mapreduce.map.java.opts=-Xmx200m -XX:MaxDirectMemorySize=1g -Dlogin=" + password}
	succeeded := submit(t, "spill", append(secrets, "mapreduce.job.name="+hostileName, "misbehave.rows=200000", "misbehave.maps=2")...)
	// YARN quotes the whole command line of a container that it kills.
	failed := submit(t, "healthy", append(secrets, "misbehave.native.mb=600", "misbehave.silent.seconds=60", "mapreduce.map.maxattempts=2", "mapreduce.jobhistory.jhist.format=json")...)
	hung := submit(t, "hang", append(secrets, "misbehave.hang.until=/"+unique("never"))...)
	if !strings.Contains(failed.Wait(), password) || !strings.Contains(succeeded.Wait(), "completed successfully") {
		t.Fatalf("the jobs did not end as planned:\n%s\n%s", failed.Wait(), succeeded.Wait())
	}
	sites := []*rig.Site{newSite(t, rig.SocketMode, ""), newSite(t, rig.HTTPMode, "")}
	awaitMaps(t, sites[0], hung)
	ask := func(job *cluster.Job, wants ...string) {
		t.Helper()
		for _, s := range sites {
			reply := s.Say(rig.Ana, rig.General, "diagnose "+job.ID+" --details --share")
			if rig.Want(t, reply.Visible(), wants...); len(reply.Notifies()) > 0 || slices.Contains(reply.Links(), "http://a|b") {
				t.Errorf("it notifies %v, and links %v", reply.Notifies(), reply.Links())
			}
			rig.Want(t, string(reply.Blocks)+s.Run("diagnose", job.ID, "--json"), "!"+password)
		}
	}
	for _, s := range sites {
		s.Serve()
	}
	ask(hung, "hang is running", "running for", "mapred job -kill "+hung.ID)
	ask(succeeded, hostileName+" ", "succeeded in", "mapreduce.task.io.sort.mb=", "Indicators:")
	ask(failed, "healthy failed because a task outgrew its container", "of 512 MB physical memory used", "-D mapreduce.map.memory.mb=")
	if err := hadoop.Kill(t.Context(), hung.ID); err != nil {
		t.Fatal(err)
	}
	hung.Wait()
	ask(hung, "hang was killed by user etl")
	for _, s := range sites {
		rig.Eventually(t, patience, "the failed job to be stored", func() bool { return strings.Contains(s.Run("jobs"), failed.ID) })
		s.Stop()
		stored, _ := os.ReadFile(filepath.Join(s.Dir, "hjob.db"))
		if strings.Contains(s.Log.String()+string(stored), password) {
			t.Error("the password is in the log or the store")
		}
	}

	t.Run("the counters are those that Hadoop's client printed", func(t *testing.T) {
		counters := diagnose(sites[0], succeeded.ID).Counters
		printed := map[string]int64{}
		for _, match := range regexp.MustCompile(`(?m)^\t\t(.+)=(\d+)$`).FindAllStringSubmatch(succeeded.Wait(), -1) {
			printed[match[1]], _ = strconv.ParseInt(match[2], 10, 64)
		}
		if got, want := slices.Sorted(maps.Values(counters)), slices.Sorted(maps.Values(printed)); len(want) < 50 || !slices.Equal(got, want) {
			t.Errorf("hjob has %v, and the client printed %v", counters, printed)
		}
		for name, label := range map[string]string{"HDFS_BYTES_WRITTEN": "HDFS: Number of bytes written", "CPU_MILLISECONDS": "CPU time spent (ms)", "REDUCE_SHUFFLE_BYTES": "Reduce shuffle bytes"} {
			if counters[name] != printed[label] || printed[label] == 0 {
				t.Errorf("%s is %d, and the client printed %d", name, counters[name], printed[label])
			}
		}
	})
	t.Run("every source gives the same answer", func(t *testing.T) {
		asJSON := submit(t, "spill", "misbehave.rows=200000", "mapreduce.jobhistory.jhist.format=json")
		asJSON.Wait()
		compareSources(t, sites[0], map[*cluster.Job]string{succeeded: "Avro-Binary", asJSON: "Avro-Json", failed: "Avro-Json", hung: "Avro-Binary"})
	})
	t.Run("every server listens on loopback only", func(t *testing.T) { checkListeners(t) })
}

func compareSources(t *testing.T, s *rig.Site, formats map[*cluster.Job]string) {
	fromREST := map[*cluster.Job]diagnosis{}
	var patterns []string
	for job := range formats {
		fromREST[job] = diagnose(s, job.ID) // which also has the history server move its files into place
		patterns = append(patterns, "/tmp/hadoop-yarn/staging/history/done/*/*/*/*/"+job.ID+"*")
	}
	dir := t.TempDir()
	rig.Eventually(t, patience, "the history files", func() bool {
		_ = hadoop.HDFS(t.Context(), slices.Concat([]string{"-get", "-f"}, patterns, []string{dir})...)
		copied, _ := filepath.Glob(filepath.Join(dir, "job_*"))
		return len(copied) == 2*len(formats)
	})
	verdicts := func(d diagnosis) string {
		said := fmt.Sprint(d.Job.State, d.Failure.Cause, d.Indicators[1:3], d.Indicators[4:])
		for _, f := range d.Findings {
			said += fmt.Sprint(f.Rule, f.Severity, f.Settings)
		}
		return said
	}
	for job, format := range formats {
		paths, _ := filepath.Glob(filepath.Join(dir, job.ID+"-*.jhist"))
		if content, _ := os.ReadFile(paths[0]); !strings.HasPrefix(string(content), format) {
			t.Errorf("%s is not %s", paths[0], format)
		}
		rest, file, console := fromREST[job], diagnose(s, paths[0]), diagnose(s, s.Write("console.txt", job.Wait()))
		if !maps.Equal(file.Counters, rest.Counters) || verdicts(file) != verdicts(rest) || file.Job != rest.Job {
			t.Errorf("%s:\nREST %+v\nfile %+v", job.ID, rest, file)
		}
		// The console has no settings or tasks, so its advice differs. For a job that did not succeed it also has other counters.
		sameFindings := slices.EqualFunc(console.Findings, rest.Findings, func(a, b finding) bool { return a.Rule == b.Rule })
		if console.Job.State != rest.Job.State || console.Failure.Cause != rest.Failure.Cause ||
			rest.Job.State == "SUCCEEDED" && (!maps.Equal(console.Counters, rest.Counters) || !slices.Equal(console.Indicators[4:], rest.Indicators[4:]) || !sameFindings) {
			t.Errorf("%s:\nREST    %+v\nconsole %+v", job.ID, rest, console)
		}
	}
}

// checkListeners reads Linux's table of sockets.
func checkListeners(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Log("this is checked on Linux only")
		return
	}
	own := map[string]bool{}
	for _, pid := range hadoop.Processes() {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(descriptor)
			own[target] = true
		}
	}
	four, _ := os.ReadFile("/proc/net/tcp")
	six, _ := os.ReadFile("/proc/net/tcp6")
	listeners := 0
	for line := range strings.Lines(string(four) + string(six)) {
		if fields := strings.Fields(line); fields[3] == "0A" && own["socket:["+fields[9]+"]"] {
			if listeners++; !strings.HasPrefix(fields[1], "0100007F:") {
				t.Errorf("a server listens on %s", fields[1])
			}
		}
	}
	if listeners < 10 {
		t.Errorf("only %d listeners were found", listeners)
	}
}

func TestInitAndDoctorOnARealCluster(t *testing.T) {
	for _, from := range []string{hadoop.ConfDir(), hadoop.ResourceManager() + "/cluster/apps"} {
		s := rig.NewSite(t, "", "")
		s.Env["HJOB_CONFIG"] = filepath.Join(s.Dir, "first.toml")
		rig.Want(t, s.Run("init", from), hadoop.ResourceManager()+"\n", hadoop.HistoryServer()+"\n", "!guess")
		rig.Want(t, s.Run("doctor"), "0 failed", "Hadoop 3.", "3 queues, 1 active node")
	}
}

func TestDiagnoseShowsWhatTheCollectorSampled(t *testing.T) {
	s := newSite(t, rig.HTTPMode, "")
	job := runLoadJob(t, byHooks)
	s.Serve()
	reply := s.Say(rig.Ana, rig.General, "diagnose "+job.ID+" --details").Visible()
	for _, phase := range []string{"MAP", "REDUCE"} {
		counters := loadTaskCounters(t, job, phase, 0)
		cores := counters["HJOB_"+phase+"_CPU_MILLICORES"] / counters["HJOB_"+phase+"_SAMPLES"] / 1000
		rig.Want(t, reply, fmt.Sprintf(": %.2f cores of 1 and ", cores), "of 512 MiB (sampled by the collector)", "!estimated")
	}
}
