package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

const (
	sourceDir = "bot/e2e/cluster"
	asmJar    = "asm-9.7.1.jar" // as in pom.xml
)

// FetchJars returns a folder of Hadoop's jars, asking Maven only when pom.xml has changed.
func FetchJars(ctx context.Context, root string) (string, error) {
	return fetchListed(ctx, root, "hadoop", "pom.xml")
}

// fetchListed returns a folder of the jars that a POM lists.
func fetchListed(ctx context.Context, root, name, pomFile string) (string, error) {
	pom := filepath.Join(root, sourceDir, pomFile)
	listing, err := os.ReadFile(pom)
	if err != nil {
		return "", err
	}
	jars := filepath.Join(root, ".cache", fmt.Sprintf("%s-%.4x", name, sha256.Sum256(listing)))
	if _, err := os.Stat(jars); err == nil {
		return jars, nil
	}
	partial := jars + ".partial"
	err = run(exec.CommandContext(ctx, "mvn", "-q", "-B", "-f", pom,
		"org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies",
		"-DincludeScope=runtime", "-DoutputDirectory="+partial, "-Dmdep.markersDirectory="+partial))
	if err != nil {
		return "", fmt.Errorf("fetching the jars of %s, which needs Maven and JDK 17: %w", name, err)
	}
	return jars, os.Rename(partial, jars)
}

// build compiles the test jobs and the loopback agent.
func (c *Cluster) build(ctx context.Context, root string) error {
	classes := filepath.Join(c.Dir, "classes")
	if err := compile(ctx, filepath.Join(root, sourceDir, "java"), classes, filepath.Join(c.Jars, "*")); err != nil {
		return err
	}
	manifest := filepath.Join(c.Dir, "loopback.mf")
	const entries = "Premain-Class: hjob.cluster.LoopbackAgent\nCan-Retransform-Classes: true\n"
	if err := os.WriteFile(manifest, []byte(entries), 0o644); err != nil {
		return err
	}
	// Spark's JVMs lack the cluster's class path, so the agent's jar holds all that the agent needs.
	unpack := exec.CommandContext(ctx, jdkTool("jar"), "xf", filepath.Join(c.Jars, asmJar), "org")
	unpack.Dir = classes
	if err := run(unpack); err != nil {
		return err
	}
	agent := filepath.Join(c.Dir, "loopback.jar")
	return run(exec.CommandContext(ctx, jdkTool("jar"), "cfm", agent, manifest, "-C", classes, "."))
}

// compile compiles a folder of Java, and fails on any warning.
func compile(ctx context.Context, folder, classes string, classpath ...string) error {
	if err := os.MkdirAll(classes, 0o755); err != nil {
		return err
	}
	sources, err := filepath.Glob(filepath.Join(folder, "*.java"))
	if err != nil {
		return err
	}
	// The two lints left out complain of Hadoop's jars, not of these sources.
	javac := []string{
		"-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-cp", strings.Join(classpath, ":"), "-d", classes,
	}
	return run(exec.CommandContext(ctx, jdkTool("javac"), append(javac, sources...)...))
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, out)
	}
	return nil
}

func jdkTool(name string) string { return filepath.Join(javaHome(), "bin", name) }

// javaHome asks Java itself, since the command on the path may be a link or a shim.
var javaHome = sync.OnceValue(func() string {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		return home
	}
	out, _ := exec.Command("java", "-XshowSettings:properties", "-version").CombinedOutput()
	_, rest, _ := strings.Cut(string(out), "java.home = ")
	home, _, _ := strings.Cut(rest, "\n")
	return home
})
