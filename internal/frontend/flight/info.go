package flight

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inari/inari/internal/sql/syntax"
)

// describeServer answers GetSqlInfo. Arrow's JDBC driver fails a DatabaseMetaData call whose entry is missing.
func describeServer(version string) flightsql.BaseServer {
	type id = flightsql.SqlInfo
	info := map[id]any{
		flightsql.SqlInfoFlightSqlServerName:         "Inari",
		flightsql.SqlInfoFlightSqlServerVersion:      version,
		flightsql.SqlInfoFlightSqlServerArrowVersion: arrow.PkgVersion,
		flightsql.SqlInfoFlightSqlServerTransaction:  int32(flightsql.SqlTransactionNone),
		flightsql.SqlInfoIdentifierCase:              int32(flightsql.SqlCaseSensitivityCaseInsensitive),
		flightsql.SqlInfoQuotedIdentifierCase:        int32(flightsql.SqlCaseSensitivityCaseInsensitive),
		flightsql.SqlInfoIdentifierQuoteChar:         "`",
		flightsql.SqlInfoNullOrdering:                int32(flightsql.SqlNullOrderingSortLow),
		flightsql.SqlInfoSearchStringEscape:          `\`,
		flightsql.SqlInfoExtraNameChars:              "",
		flightsql.SqlInfoSchemaTerm:                  "database",
		flightsql.SqlInfoCatalogTerm:                 "catalog",
		flightsql.SqlInfoProcedureTerm:               "procedure",
		flightsql.SqlInfoKeywords:                    strings.Split(syntax.ReservedWords, ","),
		flightsql.SqlInfoDefaultTransactionIsolation: int64(0), // none
		flightsql.SqlInfoSupportsConvert:             map[int32][]int32{},

		// These are sets, with a bit for each member of one of the protocol's enums.
		flightsql.SqlInfoSupportedGroupBy:                     int32(0b11),
		flightsql.SqlInfoSupportedGrammar:                     int32(0b1), // the minimum
		flightsql.SqlInfoANSI92SupportedLevel:                 int32(0b1), // entry
		flightsql.SqlInfoOuterJoinsSupportLevel:               int32(0b110),
		flightsql.SqlInfoSchemasSupportedActions:              int32(0b101), // not in indexes
		flightsql.SqlInfoCatalogsSupportedActions:             int32(0b101),
		flightsql.SqlInfoSupportedPositionedCommands:          int32(0),
		flightsql.SqlInfoSupportedSubqueries:                  int32(0b111), // not quantified
		flightsql.SqlInfoSupportedUnions:                      int32(0b11),
		flightsql.SqlInfoSupportedTransactionsIsolationlevels: int32(0b1),  // none
		flightsql.SqlInfoSupportedResultSetTypes:              int32(0b10), // forward only
	}
	for _, i := range []id{flightsql.SqlInfoNumericFunctions, flightsql.SqlInfoStringFunctions, flightsql.SqlInfoSystemFunctions, flightsql.SqlInfoDateTimeFunctions} {
		info[i] = []string{} // they list JDBC's {fn …} escapes, of which there are none
	}
	for _, i := range []id{
		flightsql.SqlInfoFlightSqlServerSql, flightsql.SqlInfoFlightSqlServerCancel, flightsql.SqlInfoDDLSchema, flightsql.SqlInfoDDLTable,
		flightsql.SqlInfoSupportsColumnAliasing, flightsql.SqlInfoNullPlusNullIsNull, flightsql.SqlInfoSupportsTableCorrelationNames,
		flightsql.SqlInfoSupportsExpressionsInOrderBy, flightsql.SqlInfoSupportsOrderByUnrelated, flightsql.SqlInfoSupportsLikeEscapeClause,
		flightsql.SqlInfoSupportsNonNullableColumns, flightsql.SqlInfoCatalogAtStart, flightsql.SqlInfoCorrelatedSubqueriesSupported,
		flightsql.SqlInfoAllTablesAreASelectable,
	} {
		info[i] = true
	}
	for _, i := range []id{
		flightsql.SqlInfoFlightSqlServerReadOnly, flightsql.SqlInfoFlightSqlServerSubstrait, flightsql.SqlInfoFlightSqlServerBulkIngestion,
		flightsql.SqlInfoDDLCatalog, flightsql.SqlInfoTransactionsSupported, flightsql.SqlInfoSavePointsSupported,
		flightsql.SqlInfoSupportsDifferentTableCorrelationNames, flightsql.SqlInfoSupportsIntegrityEnhancementFacility,
		flightsql.SqlInfoSelectForUpdateSupported, flightsql.SqlInfoStoredProceduresSupported, flightsql.SqlInfoNamedParametersSupported,
		flightsql.SqlInfoBatchUpdatesSupported, flightsql.SqlInfoDataDefinitionCausesTransactionCommit,
		flightsql.SqlInfoDataDefinitionsInTransactionsIgnored, flightsql.SqlInfoLocatorsUpdateCopy,
		flightsql.SqlInfoStoredFunctionsUsingCallSyntaxSupported, flightsql.SqlInfoMaxRowSizeIncludesBlobs,
	} {
		info[i] = false
	}
	for i := flightsql.SqlInfoMaxBinaryLiteralLen; i <= flightsql.SqlInfoMaxUsernameLen; i++ {
		if info[i] == nil {
			info[i] = int64(0) // no stated limit
		}
	}
	base := flightsql.BaseServer{Alloc: memory.DefaultAllocator}
	for i, value := range info {
		if err := base.RegisterSqlInfo(i, value); err != nil {
			panic(err) // a type above is wrong
		}
	}
	return base
}
