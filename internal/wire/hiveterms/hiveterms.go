// Package hiveterms describes types and the server in HiveServer2's terms, which Kyuubi's REST API uses too.
package hiveterms

import (
	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// TypeID returns Hive's name for a kind.
func TypeID(kind types.Kind) hs.TTypeId { return typeIDs[kind] }

var typeIDs = [...]hs.TTypeId{
	types.Null:         hs.TTypeId_NULL_TYPE,
	types.Boolean:      hs.TTypeId_BOOLEAN_TYPE,
	types.TinyInt:      hs.TTypeId_TINYINT_TYPE,
	types.SmallInt:     hs.TTypeId_SMALLINT_TYPE,
	types.Int:          hs.TTypeId_INT_TYPE,
	types.BigInt:       hs.TTypeId_BIGINT_TYPE,
	types.Decimal:      hs.TTypeId_DECIMAL_TYPE,
	types.Float:        hs.TTypeId_FLOAT_TYPE,
	types.Double:       hs.TTypeId_DOUBLE_TYPE,
	types.String:       hs.TTypeId_STRING_TYPE,
	types.Binary:       hs.TTypeId_BINARY_TYPE,
	types.Date:         hs.TTypeId_DATE_TYPE,
	types.TimestampNTZ: hs.TTypeId_TIMESTAMP_TYPE,
	types.Timestamp:    hs.TTypeId_TIMESTAMP_TYPE,
	types.YearMonth:    hs.TTypeId_INTERVAL_YEAR_MONTH_TYPE,
	types.DayTime:      hs.TTypeId_INTERVAL_DAY_TIME_TYPE,
	types.Calendar:     hs.TTypeId_STRING_TYPE,
	types.Array:        hs.TTypeId_ARRAY_TYPE,
	types.Map:          hs.TTypeId_MAP_TYPE,
	types.Struct:       hs.TTypeId_STRUCT_TYPE,
}

// Info answers in the terms of ODBC's SQLGetInfo, whose constants the comments name. It gives nil for an unknown kind.
func Info(kind hs.TGetInfoType, user string) *hs.TGetInfoValue {
	text := func(v string) *hs.TGetInfoValue { return &hs.TGetInfoValue{StringValue: &v} }
	small := func(v int16) *hs.TGetInfoValue { return &hs.TGetInfoValue{SmallIntValue: &v} }
	mask := func(v int32) *hs.TGetInfoValue { return &hs.TGetInfoValue{IntegerBitmask: &v} }

	switch kind {
	case hs.TGetInfoType_CLI_SERVER_NAME, hs.TGetInfoType_CLI_DBMS_NAME:
		return text(syntax.Dialect)
	case hs.TGetInfoType_CLI_DBMS_VER:
		return text(syntax.DialectVersion)
	case hs.TGetInfoType_CLI_DATA_SOURCE_NAME:
		return text("Inari")
	case hs.TGetInfoType_CLI_USER_NAME:
		return text(user)
	case hs.TGetInfoType_CLI_ODBC_KEYWORDS:
		return text(syntax.ReservedWords)
	case hs.TGetInfoType_CLI_SEARCH_PATTERN_ESCAPE:
		return text(`\`)
	case hs.TGetInfoType_CLI_IDENTIFIER_QUOTE_CHAR:
		return text("`")
	case hs.TGetInfoType_CLI_XOPEN_CLI_YEAR:
		return text("1995")
	case hs.TGetInfoType_CLI_COLLATION_SEQ:
		return text("UTF8_BINARY")
	case hs.TGetInfoType_CLI_SPECIAL_CHARACTERS:
		return text("")
	case hs.TGetInfoType_CLI_ACCESSIBLE_TABLES, hs.TGetInfoType_CLI_CATALOG_NAME:
		return text("Y")
	case hs.TGetInfoType_CLI_ACCESSIBLE_PROCEDURES, hs.TGetInfoType_CLI_DATA_SOURCE_READ_ONLY,
		hs.TGetInfoType_CLI_INTEGRITY, hs.TGetInfoType_CLI_ORDER_BY_COLUMNS_IN_SELECT,
		hs.TGetInfoType_CLI_DESCRIBE_PARAMETER:
		return text("N")

	case hs.TGetInfoType_CLI_TXN_CAPABLE:
		return small(0) // SQL_TC_NONE
	case hs.TGetInfoType_CLI_NULL_COLLATION:
		return small(1) // SQL_NC_LOW
	case hs.TGetInfoType_CLI_CURSOR_COMMIT_BEHAVIOR:
		return small(2) // SQL_CB_PRESERVE
	case hs.TGetInfoType_CLI_IDENTIFIER_CASE:
		return small(4) // SQL_IC_MIXED

	case hs.TGetInfoType_CLI_DEFAULT_TXN_ISOLATION, hs.TGetInfoType_CLI_TXN_ISOLATION_OPTION, hs.TGetInfoType_CLI_ALTER_TABLE:
		return mask(0)
	case hs.TGetInfoType_CLI_FETCH_DIRECTION:
		return mask(0x01 | 0x02 | 0x08) // SQL_FD_FETCH_NEXT, FIRST, PRIOR
	case hs.TGetInfoType_CLI_SCROLL_CONCURRENCY:
		return mask(0x01) // SQL_SCCO_READ_ONLY
	case hs.TGetInfoType_CLI_GETDATA_EXTENSIONS:
		return mask(0x01 | 0x02) // SQL_GD_ANY_COLUMN, ANY_ORDER
	case hs.TGetInfoType_CLI_OJ_CAPABILITIES:
		return mask(0x7f) // every SQL_OJ flag
	case hs.TGetInfoType_CLI_CURSOR_SENSITIVITY:
		return &hs.TGetInfoValue{IntegerFlag: new(int32(1))} // SQL_INSENSITIVE

	case hs.TGetInfoType_CLI_MAX_DRIVER_CONNECTIONS, hs.TGetInfoType_CLI_MAX_CONCURRENT_ACTIVITIES,
		hs.TGetInfoType_CLI_MAX_COLUMNS_IN_GROUP_BY, hs.TGetInfoType_CLI_MAX_COLUMNS_IN_INDEX,
		hs.TGetInfoType_CLI_MAX_COLUMNS_IN_ORDER_BY, hs.TGetInfoType_CLI_MAX_COLUMNS_IN_SELECT,
		hs.TGetInfoType_CLI_MAX_COLUMNS_IN_TABLE, hs.TGetInfoType_CLI_MAX_TABLES_IN_SELECT,
		hs.TGetInfoType_CLI_MAX_INDEX_SIZE, hs.TGetInfoType_CLI_MAX_ROW_SIZE, hs.TGetInfoType_CLI_MAX_STATEMENT_LEN:
		return &hs.TGetInfoValue{LenValue: new(int64(0))} // no stated limit
	case hs.TGetInfoType_CLI_MAX_COLUMN_NAME_LEN, hs.TGetInfoType_CLI_MAX_CURSOR_NAME_LEN,
		hs.TGetInfoType_CLI_MAX_SCHEMA_NAME_LEN, hs.TGetInfoType_CLI_MAX_CATALOG_NAME_LEN,
		hs.TGetInfoType_CLI_MAX_TABLE_NAME_LEN, hs.TGetInfoType_CLI_MAX_USER_NAME_LEN,
		hs.TGetInfoType_CLI_MAX_IDENTIFIER_LEN:
		return &hs.TGetInfoValue{LenValue: new(int64(128))} // as Hive and Kyuubi answer
	}
	return nil
}
