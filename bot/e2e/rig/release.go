package rig

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// FirstRelease is the commit of hjob's first release.
const FirstRelease = "8fc2e91"

// BuildRelease builds hjob as it was at a commit, and returns the binary's path. It needs the git history.
func BuildRelease(t testing.TB, commit string) string {
	t.Helper()
	folder := t.TempDir()
	const script = `git -C "$(git rev-parse --show-toplevel)" archive "$1" | tar -xC "$2" &&
		cd "$2" && go build -o hjob ./bot/cmd/hjob`
	if out, err := exec.Command("sh", "-c", script, "sh", commit, folder).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(folder, "hjob")
}
