package spark

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	icebergVersion    = "1.12.0"
	icebergExtensions = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"
	icebergArtifact   = "iceberg-spark-runtime"
)

// Iceberg is how Spark comes by Iceberg's runtime.
type Iceberg struct {
	Where      string // for people
	Extensions bool   // whether AddTo turns on Iceberg's additions to SQL

	jar      string            // empty if Spark loads it already
	defaults map[string]string // from spark-defaults.conf
}

// FindIceberg looks for the runtime that fits the Spark in home, unless jar names one.
// It downloads nothing: its error says what to fetch.
func FindIceberg(home, jar string, conf map[string]string) (Iceberg, error) {
	home = homeOr(home)
	found := Iceberg{defaults: Defaults(home)}
	if jar != "" {
		if _, err := os.Stat(jar); err != nil {
			return found, fmt.Errorf("spark.iceberg_jar: %w", err)
		}
		found.jar, found.Where = jar, jar
		return found, nil
	}
	for _, key := range []string{"spark.jars", "spark.jars.packages"} {
		if strings.Contains(cmp.Or(conf[key], found.defaults[key]), icebergArtifact) {
			found.Where = "named in " + key
			return found, nil
		}
	}

	release, err := ReleaseOf(home)
	if err != nil {
		return found, err
	}
	artifact := fmt.Sprintf("%s-%s_%s", icebergArtifact, release.Line, release.Scala)
	if found.Where = newest(filepath.Join(home, "jars", artifact+"-*.jar")); found.Where != "" {
		return found, nil
	}
	if user, err := os.UserHomeDir(); err == nil {
		found.jar = cmp.Or(
			newest(filepath.Join(user, ".m2", "repository", "org", "apache", "iceberg", artifact, "*", artifact+"-*[0-9].jar")),
			newest(filepath.Join(user, ".ivy2*", "jars", "org.apache.iceberg_"+artifact+"-*.jar")))
	}
	if found.Where = found.jar; found.jar == "" {
		return found, fmt.Errorf("the Iceberg runtime for Spark %s was not found. Fetch it with `mvn dependency:get -Dtransitive=false -Dartifact=org.apache.iceberg:%s:%s`, "+
			"or put %[2]s-%[3]s.jar in %[4]s, or name it in spark.iceberg_jar; then restart Inari", release.Line, artifact, icebergVersion, filepath.Join(home, "jars"))
	}
	return found, nil
}

// newest returns the match of the highest version: 1.12 has more digits than 1.9.
func newest(pattern string) string {
	paths, _ := filepath.Glob(pattern)
	return slices.MaxFunc(append(paths, ""), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
}

// AddTo returns a layer of settings with Iceberg added to its lists. The lowest layer
// gets the lists that it lacks, starting from those of spark-defaults.conf.
func (i Iceberg) AddTo(layer map[string]string, lowest bool) map[string]string {
	with := map[string]string{}
	maps.Copy(with, layer)
	add := func(key, item string) {
		list, has := layer[key]
		if !has {
			list = i.defaults[key]
		}
		if item != "" && (has || lowest) && !strings.Contains(list, item) {
			with[key] = strings.TrimPrefix(list+","+item, ",")
		}
	}
	add("spark.jars", i.jar)
	if i.Extensions {
		add("spark.sql.extensions", icebergExtensions)
	}
	return with
}
