package spark

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

var (
	coreJar      = regexp.MustCompile(`^spark-core_([\d.]+)-(\d+\.\d+)(.*)\.jar$`)
	defaultsLine = regexp.MustCompile(`(?m)^[ \t]*(spark\.[\w.]+)[ \t=:]+(.*?)\s*$`)
	continuation = regexp.MustCompile(`\\\r?\n[ \t]*`)
)

// Release is the version of a Spark installation.
type Release struct {
	Version string // such as 4.1.2
	Line    string // such as 4.1
	Scala   string
}

func homeOr(home string) string { return cmp.Or(home, os.Getenv("SPARK_HOME")) }

// SubmitPath returns the spark-submit in home or, if that is empty, in SPARK_HOME.
func SubmitPath(home string) (string, error) {
	if home = homeOr(home); home == "" {
		return "", errors.New("Spark was not found: set spark.home or SPARK_HOME") //nolint:staticcheck // a name
	}
	path, err := filepath.Abs(filepath.Join(home, "bin", "spark-submit"))
	if err != nil {
		return "", err
	}
	if _, err := exec.LookPath(path); err != nil {
		return "", fmt.Errorf("%s has no bin/spark-submit that can be run: check spark.home or SPARK_HOME", home)
	}
	return path, nil
}

// ReleaseOf reads the names of the jars in home or, if that is empty, in SPARK_HOME.
func ReleaseOf(home string) (Release, error) {
	dir := filepath.Join(homeOr(home), "jars")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if m := coreJar.FindStringSubmatch(entry.Name()); m != nil {
			return Release{Version: m[2] + m[3], Line: m[2], Scala: m[1]}, nil
		}
	}
	return Release{}, fmt.Errorf("%s holds no spark-core jar: check spark.home or SPARK_HOME", dir)
}

// Defaults returns the settings in the spark-defaults.conf of the Spark in home, if it has one.
func Defaults(home string) map[string]string {
	defaults := map[string]string{}
	text, _ := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("SPARK_CONF_DIR"), filepath.Join(homeOr(home), "conf")), "spark-defaults.conf"))
	for _, m := range defaultsLine.FindAllStringSubmatch(continuation.ReplaceAllString(string(text), ""), -1) {
		defaults[m[1]] = m[2]
	}
	return defaults
}
