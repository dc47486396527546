package cluster

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// jvmFlags trade peak speed for a quick start, since no JVM here lives long.
const jvmFlags = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true " +
	"--add-opens=java.base/java.lang=ALL-UNNAMED"

// serverFlags are for the JVMs that listen: daemons and application masters.
func (c *Cluster) serverFlags() string {
	return jvmFlags + " -javaagent:" + filepath.Join(c.Dir, "loopback.jar")
}

func (c *Cluster) classpath() []string {
	return []string{c.ConfDir(), filepath.Join(c.Dir, "classes"), filepath.Join(c.Jars, "*")}
}

// Java returns a command that runs a class with the cluster's jars and settings.
func (c *Cluster) Java(ctx context.Context, args ...string) *exec.Cmd {
	return c.java(ctx, c.classpath(), args...)
}

func (c *Cluster) java(ctx context.Context, classpath []string, args ...string) *exec.Cmd {
	flags := append(strings.Fields(jvmFlags), "-Xmx768m", "-cp", strings.Join(classpath, ":"))
	cmd := exec.CommandContext(ctx, jdkTool("java"), append(flags, args...)...)
	cmd.Dir = c.Dir
	cmd.Env = c.environment()
	return cmd
}

func (c *Cluster) environment() []string {
	return append(os.Environ(),
		"JAVA_HOME="+javaHome(),
		"HADOOP_HOME="+c.Dir,
		"HADOOP_CONF_DIR="+c.ConfDir(),
		"HADOOP_USER_NAME=etl",
	)
}

// launch starts one of Hadoop's daemons.
func (c *Cluster) launch(name string, args ...string) error {
	return c.detach(name, c.Java(context.Background(), slices.Concat(strings.Fields(c.serverFlags()), args)...))
}

// detach starts a daemon in its own session, so that it outlives this process.
func (c *Cluster) detach(name string, cmd *exec.Cmd) error {
	log, err := os.Create(filepath.Join(c.Dir, "logs", name+".log"))
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // the daemon holds its own copy
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	c.PIDs[name] = cmd.Process.Pid
	return c.save()
}

// end kills one daemon, and returns once it has gone.
func (c *Cluster) end(name string) {
	for c.alive(name) {
		_ = syscall.Kill(c.PIDs[name], syscall.SIGKILL)
		time.Sleep(50 * time.Millisecond)
	}
}

type process struct {
	pid, parent int
	command     string
}

func processes() []process {
	out, _ := exec.Command("ps", "-A", "-ww", "-o", "pid=,ppid=,args=").Output()
	var all []process
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); len(fields) > 2 {
			pid, _ := strconv.Atoi(fields[0])
			parent, _ := strconv.Atoi(fields[1])
			all = append(all, process{pid, parent, line})
		}
	}
	return all
}

// alive checks the command line too, because a saved id may since have been reused.
func (c *Cluster) alive(name string) bool {
	return slices.ContainsFunc(processes(), func(p process) bool {
		return p.pid == c.PIDs[name] && strings.Contains(p.command, c.ConfDir())
	})
}

// Processes returns the ids of the daemons and of the containers under them.
func (c *Cluster) Processes() []int {
	var ids []int
	for name, pid := range c.PIDs {
		if c.alive(name) {
			ids = append(ids, pid)
		}
	}
	all := processes()
	for i := 0; i < len(ids); i++ {
		for _, p := range all {
			if p.parent == ids[i] {
				ids = append(ids, p.pid)
			}
		}
	}
	return ids
}

// Stop ends the cluster in root's .cluster folder, if there is one, and keeps its logs.
func Stop(root string) error {
	c, err := load(filepath.Join(root, ".cluster"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for _, pid := range c.Processes() {
		// Its data is thrown away, so there is nothing to shut down gently.
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	return os.Remove(filepath.Join(c.Dir, "state.json"))
}
