package testbed

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
)

var (
	moduleRoot    = sync.OnceValues(findModule)
	plainBinary   = sync.OnceValues(func() (string, error) { return build(false) })
	raceBinary    = sync.OnceValues(func() (string, error) { return build(true) })
	sourcesListed = sync.OnceValue(dependOnSources)
)

// Build builds the inari program from this source tree, which otherwise happens on first use.
func Build() error {
	_, err := built(false)
	return err
}

// Program returns the path of the inari program that Build builds.
func Program() (string, error) { return program(false) }

// program returns the program's path. It has the race detector if the caller does, unless noRace.
func program(noRace bool) (string, error) {
	if err := sourcesListed(); err != nil {
		return "", err
	}
	return built(noRace)
}

func built(noRace bool) (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok && !noRace && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return raceBinary()
	}
	return plainBinary()
}

func findModule() (string, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(string(goMod))), nil
}

// build writes to the same path each time, so that Go links again only after a change.
func build(race bool) (string, error) {
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "inari", "testbed", fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, root, race))))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "inari")
	cmd := exec.Command("go", "build", fmt.Sprint("-race=", race), "-buildvcs=false", "-ldflags=-w", "-o", path, "./cmd/inari")
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build inari: %w\n%s", err, output)
	}
	return path, nil
}

// dependOnSources lists every folder of the module. The test cache notes what a test
// reads once TestMain has started it, and would otherwise repeat an old pass after the program has changed.
func dependOnSources() error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return err
	})
}
