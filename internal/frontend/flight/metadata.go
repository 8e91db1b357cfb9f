package flight

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// Each listing is two calls. The first only names its columns, and gives the request back as the ticket.

type (
	descriptor = flight.FlightDescriptor
	chunks     = <-chan flight.StreamChunk
	// row holds cells by the names of their columns.
	row = map[string]any
)

func announce(schema *arrow.Schema, d *descriptor) (*flight.FlightInfo, error) {
	return flightInfo(schema, d.Cmd, d), nil
}

func answer(schema *arrow.Schema, rows []row, err error) (*arrow.Schema, chunks, error) {
	if err != nil {
		return nil, nil, err
	}
	const perMessage = 100 // a row may hold a wide table's schema
	out := make(chan flight.StreamChunk, len(rows)/perMessage+1)
	defer close(out)
	for some := range slices.Chunk(rows, perMessage) {
		encoded, err := json.Marshal(some)
		if err != nil {
			return nil, nil, err
		}
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, bytes.NewReader(encoded))
		if err != nil {
			return nil, nil, err
		}
		out <- flight.StreamChunk{Data: batch}
	}
	return schema, out, nil
}

// list makes one of JDBC's catalog calls.
func (c *call) list(ctx context.Context, m session.Metadata) (rows []row, err error) {
	op, err := c.session.Run(ctx, m)
	if err != nil {
		return nil, err
	}
	defer op.Close()
	err = op.Stream(ctx, func(batch arrow.RecordBatch) (bool, error) {
		for i := range int(batch.NumRows()) {
			r := row{}
			for j, column := range batch.Columns() {
				r[batch.ColumnName(j)] = column.GetOneForMarshal(i)
			}
			rows = append(rows, r)
		}
		return true, nil
	})
	return rows, err
}

func text(cell any) string {
	s, _ := cell.(string)
	return s
}

// isOurs reports whether a filter passes the one catalog that there is.
func isOurs(filter *string) bool {
	return filter == nil || *filter == "" || strings.EqualFold(*filter, catalog.Name)
}

func pattern(filter *string) string { return *cmp.Or(filter, new("")) }

func (*call) GetFlightInfoCatalogs(_ context.Context, d *descriptor) (*flight.FlightInfo, error) {
	return announce(schema_ref.Catalogs, d)
}

func (*call) DoGetCatalogs(context.Context) (*arrow.Schema, chunks, error) {
	return answer(schema_ref.Catalogs, []row{{"catalog_name": catalog.Name}}, nil)
}

func (*call) GetFlightInfoSchemas(_ context.Context, _ flightsql.GetDBSchemas, d *descriptor) (*flight.FlightInfo, error) {
	return announce(schema_ref.DBSchemas, d)
}

func (c *call) DoGetDBSchemas(ctx context.Context, q flightsql.GetDBSchemas) (*arrow.Schema, chunks, error) {
	if !isOurs(q.GetCatalog()) {
		return answer(schema_ref.DBSchemas, nil, nil)
	}
	rows, err := c.list(ctx, session.Metadata{Kind: session.Schemas, Schema: pattern(q.GetDBSchemaFilterPattern())})
	for i, r := range rows {
		rows[i] = row{"catalog_name": catalog.Name, "db_schema_name": r["TABLE_SCHEM"]}
	}
	return answer(schema_ref.DBSchemas, rows, err)
}

func (*call) GetFlightInfoTableTypes(_ context.Context, d *descriptor) (*flight.FlightInfo, error) {
	return announce(schema_ref.TableTypes, d)
}

func (c *call) DoGetTableTypes(ctx context.Context) (*arrow.Schema, chunks, error) {
	rows, err := c.list(ctx, session.Metadata{Kind: session.TableTypes})
	for i, r := range rows {
		rows[i] = row{"table_type": r["TABLE_TYPE"]}
	}
	return answer(schema_ref.TableTypes, rows, err)
}

func tablesSchema(q flightsql.GetTables) *arrow.Schema {
	if q.GetIncludeSchema() {
		return schema_ref.TablesWithIncludedSchema
	}
	return schema_ref.Tables
}

func (*call) GetFlightInfoTables(_ context.Context, q flightsql.GetTables, d *descriptor) (*flight.FlightInfo, error) {
	return announce(tablesSchema(q), d)
}

func (c *call) DoGetTables(ctx context.Context, q flightsql.GetTables) (*arrow.Schema, chunks, error) {
	if !isOurs(q.GetCatalog()) {
		return answer(tablesSchema(q), nil, nil)
	}
	wanted := session.Metadata{Kind: session.Tables, Schema: pattern(q.GetDBSchemaFilterPattern()), Table: pattern(q.GetTableNameFilterPattern()), TableTypes: q.GetTableTypes()}
	rows, err := c.list(ctx, wanted)
	var columns map[[2]any][]types.Field
	if err == nil && q.GetIncludeSchema() {
		wanted.Kind = session.Columns
		columns, err = c.columns(ctx, wanted)
	}
	for i, r := range rows {
		rows[i] = row{"catalog_name": catalog.Name, "db_schema_name": r["TABLE_SCHEM"], "table_name": r["TABLE_NAME"], "table_type": r["TABLE_TYPE"]}
		if q.GetIncludeSchema() {
			rows[i]["table_schema"] = flight.SerializeSchema(describe(columns[tableOf(r)], time.UTC), memory.DefaultAllocator)
		}
	}
	return answer(tablesSchema(q), rows, err)
}

func tableOf(r row) [2]any { return [2]any{r["TABLE_SCHEM"], r["TABLE_NAME"]} }

// columns gives the null type to a column whose own cannot be told from its name, such as a struct with a comma in a member's.
func (c *call) columns(ctx context.Context, wanted session.Metadata) (map[[2]any][]types.Field, error) {
	rows, err := c.list(ctx, wanted)
	byTable := map[[2]any][]types.Field{}
	for _, r := range rows {
		t, _ := syntax.ParseType(text(r["TYPE_NAME"]))
		byTable[tableOf(r)] = append(byTable[tableOf(r)], types.Field{Name: text(r["COLUMN_NAME"]), Type: t})
	}
	return byTable, err
}

func (*call) GetFlightInfoXdbcTypeInfo(_ context.Context, _ flightsql.GetXdbcTypeInfo, d *descriptor) (*flight.FlightInfo, error) {
	return announce(schema_ref.XdbcTypeInfo, d)
}

func (c *call) DoGetXdbcTypeInfo(ctx context.Context, q flightsql.GetXdbcTypeInfo) (*arrow.Schema, chunks, error) {
	all, err := c.list(ctx, session.Metadata{Kind: session.TypeInfo})
	var rows []row
	for _, r := range all {
		if code := q.GetDataType(); code == nil || r["DATA_TYPE"] == *code {
			described := row{"column_size": r["PRECISION"], "sql_data_type": r["DATA_TYPE"]}
			for _, name := range strings.Fields("type_name data_type nullable case_sensitive searchable unsigned_attribute fixed_prec_scale auto_increment num_prec_radix") {
				described[name] = r[strings.ToUpper(name)]
			}
			rows = append(rows, described)
		}
	}
	return answer(schema_ref.XdbcTypeInfo, rows, err)
}

// Spark's tables have no keys.

func (*call) GetFlightInfoPrimaryKeys(_ context.Context, _ flightsql.TableRef, d *descriptor) (*flight.FlightInfo, error) {
	return announce(schema_ref.PrimaryKeys, d)
}

func (*call) DoGetPrimaryKeys(context.Context, flightsql.TableRef) (*arrow.Schema, chunks, error) {
	return answer(schema_ref.PrimaryKeys, nil, nil)
}

func (*call) GetFlightInfoExportedKeys(_ context.Context, _ flightsql.TableRef, d *descriptor) (*flight.FlightInfo, error) {
	return announce(schema_ref.ExportedKeys, d)
}

func (*call) DoGetExportedKeys(context.Context, flightsql.TableRef) (*arrow.Schema, chunks, error) {
	return answer(schema_ref.ExportedKeys, nil, nil)
}

func (*call) GetFlightInfoImportedKeys(_ context.Context, _ flightsql.TableRef, d *descriptor) (*flight.FlightInfo, error) {
	return announce(schema_ref.ImportedKeys, d)
}

func (*call) DoGetImportedKeys(context.Context, flightsql.TableRef) (*arrow.Schema, chunks, error) {
	return answer(schema_ref.ImportedKeys, nil, nil)
}

func (*call) GetFlightInfoCrossReference(_ context.Context, _ flightsql.CrossTableRef, d *descriptor) (*flight.FlightInfo, error) {
	return announce(schema_ref.CrossReference, d)
}

func (*call) DoGetCrossReference(context.Context, flightsql.CrossTableRef) (*arrow.Schema, chunks, error) {
	return answer(schema_ref.CrossReference, nil, nil)
}
