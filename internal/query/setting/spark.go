package setting

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Type is a value of EngineType.
type Type string

// The values of EngineType.
const (
	DuckDB Type = "duckdb"
	Spark  Type = "SPARK_SQL"
	Auto   Type = "auto"
)

// Type returns the kind of engine that the session has asked for.
func (v *Values) Type() Type {
	for _, t := range []Type{Spark, Auto} {
		if v.is(EngineType, string(t)) {
			return t
		}
	}
	return DuckDB
}

// PoolSize returns how many engines the session's share key may have. Below 2 it has one.
func (v *Values) PoolSize() int {
	size, _ := strconv.Atoi(strings.TrimSpace(v.set[poolSize]))
	return size
}

// defaultAllowed holds the spark.* keys that a client may set for Spark. Each release of
// Spark adds keys that load code or read files, so those that do not are listed.
var defaultAllowed = slices.Concat(under("spark.", `
	app.name cores.max default.parallelism driver.cores driver.maxResultSize driver.memory* dynamicAllocation.*
	executor.cores executor.instances executor.memory* kubernetes.executor.limit.cores kubernetes.executor.request.cores
	memory.* shuffle.service.enabled speculation* task.cpus task.maxFailures yarn.priority yarn.queue yarn.tags`,
), under("spark.sql.", `
	adaptive.* allowNamedFunctionArguments ansi.* autoBroadcastJoinThreshold binaryOutputStyle broadcastTimeout bucketing.*
	caseSensitive cbo.* charAsVarchar codegen.* crossJoin.enabled cteRecursion* datetime.* debug.* decimalOperations.*
	exchange.* execution.arrow.* files.* function.* groupBy* hive.convertMetastore* iceberg.* inMemoryColumnarStorage.* join.*
	jsonGenerator.* leafNodeDefaultParallelism legacy.* mapKeyDedupPolicy maxPlanStringLength optimizer.* orc.* orderByOrdinal
	parquet.* parser.* pivotMaxValues scripting.* session.timeZone shuffle.partitions sources.bucketing.*
	sources.partitionColumnTypeInference.enabled sources.partitionOverwriteMode sources.v2.bucketing.* statistics.*
	storeAssignmentPolicy thriftServer.incrementalCollect timestampType variable.substitute`,
))

// launchOnly holds the SQL settings that Spark reads once, or that may hold secrets,
// which a SET would show in Spark's list of statements.
var launchOnly = under("spark.sql.", `
	broadcastExchange.maxThreadThreshold cache.serializer catalog.* catalogImplementation codegen.cache.maxEntries codegen.comments
	debug defaultCatalog defaultUrlStreamHandlerFactory.enabled event.* extensions* filesourceTableRelationCacheSize globalTempDatabase
	hive.metastore.* hive.thriftServer.* hive.version legacy.sessionInitWithConfigDefaults metadataCacheTTLSeconds queryExecutionListeners
	resultQueryStage.maxThreadThreshold shuffleExchange.maxThreadThreshold sources.disabledJdbcConnProviderList
	sources.schemaStringLengthThreshold streaming.streamingQueryListeners streaming.ui.* subquery.maxThreadThreshold
	ui.retainedExecutions warehouse.dir`)

// hivePartitioning starts the only keys that reach Spark and are not its own.
const hivePartitioning = "hive.exec.dynamic.partition"

func under(prefix, names string) []string {
	keys := strings.Fields(names)
	for i := range keys {
		keys[i] = prefix + keys[i]
	}
	return keys
}

// Allow lets clients set more spark.* keys for Spark. Call it before the Policy is used.
func (p *Policy) Allow(keys []string) { p.allowed = keys }

// checkForSpark refuses what a client may not pass to Spark. DuckDB is passed nothing.
func (p *Policy) checkForSpark(v *Values, sent map[string]string) error {
	if v.Type() == DuckDB {
		return nil
	}
	for _, spelled := range slices.Sorted(maps.Keys(sent)) {
		key := bareKey(spelled)
		// Spark fills these in from its environment and its other settings, and an error may quote the outcome.
		if (strings.HasPrefix(key, "spark.") || strings.HasPrefix(key, hivePartitioning)) && strings.Contains(sent[spelled], "${") {
			return errValue.New("The value of %s cannot hold ${…}.", key)
		}
		// spark-submit drops carriage returns, so Spark would get another value than was checked.
		if atLaunch(key) && strings.ContainsFunc(key+sent[spelled], unicode.IsControl) {
			return errValue.New("The setting %q cannot hold a control character.", key)
		}
		// A static SQL setting would hold for all who share the application.
		harmless := listed(defaultAllowed, key) && !listed(launchOnly, key) && !strings.HasSuffix(strings.ToLower(key), "class")
		if strings.HasPrefix(key, "spark.") && !harmless && !listed(p.allowed, key) {
			return errRestricted.New("A client cannot set %s for Spark on this server. Its operator can list the key in session.allowed, or give it a default.", key)
		}
	}
	return nil
}

// answerChanging holds the settings that change what Spark computes, but not how it reads a
// statement or finds a name. Spark consults some while it runs, whatever a view was made under.
var answerChanging = under("spark.sql.", `
	binaryOutputStyle decimalOperations.* files.* function.* groupBy* jsonGenerator.* legacy.timeParserPolicy mapKeyDedupPolicy
	orderByOrdinal parquet.* storeAssignmentPolicy`)

// Unconfined returns a setting of the client's own that printed statements are not known to be
// safe under, or "". harmlessAlone says that it could change only a rule's or a view's outcome.
func (p *Policy) Unconfined(v *Values, user string) (key string, harmlessAlone bool) {
	given, own := p.fromSite(v, user), v.ForSession()
	maps.Copy(given, p.Defaults(user).set)
	for _, k := range slices.Sorted(maps.Keys(own)) {
		switch value, byOperator := given[k]; {
		case check(k, own[k]) == nil, byOperator && strings.TrimSpace(value) == own[k]:
		case !listed(answerChanging, k) && !listed(p.allowed, k):
			return k, false
		default:
			key = k
		}
	}
	return key, true
}

func sparkHonours(key string) bool {
	_, ours := known[key]
	return !ours && strings.HasPrefix(key, "spark.sql.")
}

func atLaunch(key string) bool {
	return strings.HasPrefix(key, "spark.") && (!strings.HasPrefix(key, "spark.sql.") || listed(launchOnly, key))
}

// SparkOnly returns a setting that Spark honours and DuckDB does not, or "".
func (v *Values) SparkOnly() string {
	for _, key := range v.Keys() {
		if !atLaunch(key) && check(key, strings.TrimSpace(v.set[key])) != nil {
			return key
		}
	}
	return ""
}

// ForLaunch returns the settings of a Spark application that this session starts.
func (v *Values) ForLaunch() map[string]string {
	launch := maps.Clone(v.set)
	maps.DeleteFunc(launch, func(key, _ string) bool { return !atLaunch(key) })
	return launch
}

// ForSession returns the settings of the session's own Spark session. No other session
// sees them, even if this one started the application.
func (v *Values) ForSession() map[string]string {
	own := map[string]string{TimeZone: "UTC"}
	if v.Type() == Auto { // whatever Spark's own default, since either engine may answer
		own[ANSI], own[OverwriteMode] = "true", known[OverwriteMode].initial
	}
	for key, value := range v.set {
		if strings.HasPrefix(key, "spark.sql.") && !atLaunch(key) && key != substitution || strings.HasPrefix(key, hivePartitioning) {
			own[key] = strings.TrimSpace(value)
		}
	}
	return own
}
