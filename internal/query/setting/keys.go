package setting

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// known holds the keys that Inari acts on.
var known = map[string]struct {
	initial, meaning string
	atConnect        bool
	choices          []string // if it has only a few values
}{
	TimeZone:     {initial: "UTC", meaning: "The zone in which timestamps are read and shown."},
	substitution: {initial: "true", choices: []string{"true", "false"}, meaning: "Whether ${key} in a statement stands for that setting."},
	ANSI:         {initial: "true", choices: []string{"true", "false"}, meaning: "Whether a bad cast, a division by zero or an index out of bounds fails, or gives NULL."},
	OverwriteMode: {
		initial: "STATIC", choices: []string{"STATIC", "DYNAMIC"},
		meaning: "Whether INSERT OVERWRITE replaces all that its PARTITION clause names, or only the partitions that it writes to.",
	},
	ShareLevel: {
		initial: string(engine.User), atConnect: true, choices: []string{"CONNECTION", "USER", "GROUP", "SERVER"},
		meaning: "Which sessions share an engine.",
	},
	subdomain:       {initial: "default", atConnect: true, meaning: "Tells apart several engines of one user, group or server."},
	EngineType:      {initial: string(DuckDB), atConnect: true, choices: []string{string(Spark), string(DuckDB), string(Auto)}, meaning: "The kind of engine."},
	poolSize:        {initial: "1", atConnect: true, meaning: "How many engines the sessions that share one may be spread over."},
	hiveProxyUser:   {atConnect: true, meaning: "The user to act as."},
	kyuubiProxyUser: {atConnect: true, meaning: "The user to act as, whatever " + hiveProxyUser + " says."},
}

// fixed holds settings that change answers, each with the one value that Inari implements.
var fixed = map[string]string{
	"kyuubi.engine.session.initialize.sql":    "",
	"kyuubi.engine.single.spark.session":      "false",
	"kyuubi.operation.language":               "SQL",
	"kyuubi.operation.plan.only.mode":         "none",
	"kyuubi.operation.result.max.rows":        "0",
	"spark.sql.allowNamedFunctionArguments":   "true",
	"spark.sql.ansi.doubleQuotedIdentifiers":  "false",
	"spark.sql.ansi.enforceReservedKeywords":  "false",
	"spark.sql.ansi.relationPrecedence":       "false",
	"spark.sql.binaryOutputStyle":             "UTF-8",
	"spark.sql.caseSensitive":                 "false",
	"spark.sql.charAsVarchar":                 "false",
	"spark.sql.crossJoin.enabled":             "true",
	"spark.sql.datetime.java8API.enabled":     "true",
	"spark.sql.defaultCatalog":                "spark_catalog",
	"spark.sql.files.ignoreCorruptFiles":      "false",
	"spark.sql.files.ignoreMissingFiles":      "false",
	"spark.sql.function.concatBinaryAsString": "false",
	"spark.sql.function.eltOutputAsString":    "false",
	"spark.sql.groupByAliases":                "true",
	"spark.sql.groupByOrdinal":                "true",
	"spark.sql.legacy.timeParserPolicy":       "CORRECTED",
	"spark.sql.mapKeyDedupPolicy":             "EXCEPTION",
	"spark.sql.orderByOrdinal":                "true",
	"spark.sql.parquet.binaryAsString":        "false",
	"spark.sql.parquet.int96AsTimestamp":      "true",
	"spark.sql.parser.escapedStringLiterals":  "false",
	"spark.sql.parser.quotedRegexColumnNames": "false",
	"spark.sql.storeAssignmentPolicy":         "ANSI",
	"spark.sql.timestampType":                 "TIMESTAMP_LTZ",

	"spark.sql.decimalOperations.allowPrecisionLoss":         "true",
	"spark.sql.parquet.inferTimestampNTZ.enabled":            "true",
	"spark.sql.sources.partitionColumnTypeInference.enabled": "true",
}

// harmless holds the starts, after "spark.sql.", of the settings that change how Spark
// works or writes and never what a query answers. Spark has hundreds of others and each
// release adds more, so those are refused without being listed.
var harmless = []string{
	"adaptive.", "autoBroadcastJoinThreshold", "broadcastTimeout", "bucketing.", "cache.", "catalogImplementation",
	"cbo.", "cli.", "codegen.", "debug.", "defaultCacheStorageLevel", "exchange.", "execution.", "files.maxPartition",
	"files.maxRecordsPerFile", "files.minPartition", "files.openCostInBytes", "hive.", "inMemoryColumnarStorage.",
	"join.", "leafNodeDefaultParallelism", "maxBroadcastTableSize", "maxMetadataStringLength", "maxPlanStringLength",
	"metadataCacheTTLSeconds", "optimizer.", "orc.", "parquet.aggregatePushdown", "parquet.columnarReaderBatchSize",
	"parquet.compression.", "parquet.enable", "parquet.filterPushdown", "parquet.outputTimestampType",
	"parquet.writeLegacyFormat", "pyspark.", "repl.", "shuffle", "sources.bucketing.", "sources.default",
	"sources.parallelPartitionDiscovery.", "sources.v2.", "statistics.",
	"streaming.", "thriftServer.incrementalCollect", "thriftServer.interruptOnCancel", "thriftserver.", "ui.",
	"warehouse.dir",
}

// check refuses a setting that Inari would not honour. It never repeats the value,
// unless that can be no secret.
func check(key, value string) error {
	if rule, ok := known[key]; ok {
		if rule.choices != nil && !slices.ContainsFunc(rule.choices, func(c string) bool { return strings.EqualFold(c, value) }) {
			return errValue.New("The setting %s must be one of %s, not %q.", key, strings.Join(rule.choices, ", "), value)
		}
		if _, err := strconv.Atoi(value); key == poolSize && err != nil {
			return errValue.New("The setting %s must be a whole number, not %q.", key, value)
		}
		if key == subdomain {
			if _, err := engine.NewKey(engine.Server, "", "", value); err != nil {
				return errValue.New("The setting %s is invalid: %v.", key, err)
			}
		}
		return nil
	}
	if only, ok := fixed[key]; ok {
		if !strings.EqualFold(value, only) {
			return sqlerr.Unsupported.New("Changing %s is not supported: Inari always answers as if it were %q.", key, only)
		}
		return nil
	}
	if strings.HasPrefix(key, "env:") {
		return sqlerr.Unsupported.New("The setting %s is not supported: a client cannot change the server's environment.", key)
	}
	name, ofSQL := strings.CutPrefix(key, "spark.sql.")
	if !ofSQL || slices.ContainsFunc(harmless, func(start string) bool { return strings.HasPrefix(name, start) }) {
		return nil
	}
	hint := ""
	if other, found := Respell(key); found {
		hint = " Keys are case-sensitive: did you mean " + other + "?"
	}
	return sqlerr.Unsupported.New("The setting %s is not supported: in Spark it could change answers, and Inari would not honour it.%s", key, hint)
}

// Documented lists the keys that have a Meaning, sorted.
func Documented() []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(known)), maps.Keys(fixed))
	slices.Sort(keys)
	return keys
}

// Meaning says in a sentence what one of the Documented keys does.
func Meaning(key string) string {
	if rule, ok := known[key]; ok {
		return rule.meaning
	}
	return "Has this one value in Inari."
}

// Respell gives a key that Inari knows its capitals back.
func Respell(key string) (_ string, found bool) {
	for _, other := range Documented() {
		if strings.EqualFold(key, other) {
			return other, true
		}
	}
	return key, false
}
