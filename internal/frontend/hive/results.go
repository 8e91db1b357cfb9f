package hive

import (
	"context"

	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
	"github.com/inari/inari/internal/wire"
	"github.com/inari/inari/internal/wire/hiveterms"
)

// What a fetch asks for.
const (
	fetchRows = 0
	fetchLog  = 1
)

// describeType gives even a nested type as one primitive entry, which is all that clients read.
func describeType(t types.Type, version hs.TProtocolVersion) *hs.TTypeDesc {
	entry := &hs.TPrimitiveTypeEntry{Type: hiveterms.TypeID(t.Kind)}
	switch {
	case t.Kind == types.Decimal:
		entry.TypeQualifiers = &hs.TTypeQualifiers{Qualifiers: map[string]*hs.TTypeQualifierValue{
			hs.PRECISION: {I32Value: new(int32(t.Precision))},
			hs.SCALE:     {I32Value: new(int32(t.Scale))},
		}}
	case t.IsInterval() && version < hs.TProtocolVersion_HIVE_CLI_SERVICE_PROTOCOL_V8:
		entry.Type = hs.TTypeId_STRING_TYPE // V8 added the interval types, and impyla fails on them
	}
	return &hs.TTypeDesc{Types: []*hs.TTypeEntry{{PrimitiveEntry: entry}}}
}

func (c *caller) getResultSetMetadata(ctx context.Context, request *hs.TGetResultSetMetadataReq) *hs.TGetResultSetMetadataResp {
	op, err := c.operation(request.OperationHandle)
	if err != nil {
		return &hs.TGetResultSetMetadataResp{Status: statusOf(err)}
	}
	schema, err := op.Schema(ctx)
	if err != nil {
		return &hs.TGetResultSetMetadataResp{Status: statusOf(err)}
	}
	columns := make([]*hs.TColumnDesc, len(schema.Columns))
	for i, column := range schema.Columns {
		columns[i] = &hs.TColumnDesc{
			ColumnName: validText(column.Name),
			TypeDesc:   describeType(column.Type, versionOf(op.Session())),
			Position:   int32(i + 1),
			Comment:    new(""),
		}
	}
	response := &hs.TGetResultSetMetadataResp{Status: statusOf(nil), Schema: &hs.TTableSchema{Columns: columns}}
	if op.Form() != "" {
		announceArrow(response, schema, op.Form())
	}
	return response
}

func (c *caller) fetchResults(ctx context.Context, call *wire.Call) error {
	request := new(hs.TFetchResultsReq)
	if err := call.Read(ctx, arguments{request}); err != nil || c.forward(ctx, call, request) {
		return err
	}
	if err := c.fetch(ctx, call, request); err != nil {
		return call.Reply(ctx, result{&hs.TFetchResultsResp{Status: statusOf(err)}})
	}
	return nil
}

func (c *caller) fetch(ctx context.Context, call *wire.Call, request *hs.TFetchResultsReq) error {
	op, err := c.operation(request.OperationHandle)
	if err != nil {
		return err
	}
	orientation, err := orientationOf(request.Orientation)
	if err != nil {
		return err
	}
	switch request.FetchType {
	case fetchRows:
		page, err := op.Fetch(ctx, orientation, request.MaxRows)
		if err != nil {
			return err
		}
		defer page.Release()
		err = call.ReplyBytes(ctx, func(dst []byte) ([]byte, error) {
			if op.Form() != "" {
				return appendArrowResult(dst, page, op.Form())
			}
			return appendFetchResult(dst, page)
		})
		if err != nil {
			op.Close() // or the next fetch would carry on past the rows that were lost
		}
		return err
	case fetchLog:
		return call.Reply(ctx, result{logResponse(op.Log(orientation, request.MaxRows))})
	}
	return sqlerr.Unsupported.New("Fetch type %d is not supported.", request.FetchType)
}

func orientationOf(o hs.TFetchOrientation) (session.Orientation, error) {
	switch o {
	case hs.TFetchOrientation_FETCH_NEXT:
		return session.Next, nil
	case hs.TFetchOrientation_FETCH_PRIOR:
		return session.Prior, nil
	case hs.TFetchOrientation_FETCH_FIRST:
		return session.First, nil
	}
	return 0, sqlerr.Unsupported.New("The fetch orientation %s is not supported. Use FETCH_NEXT, FETCH_PRIOR or FETCH_FIRST.", o)
}

func logResponse(lines []string) *hs.TFetchResultsResp {
	column := &hs.TStringColumn{Nulls: make([]byte, bitmapSize(len(lines)))}
	for _, line := range lines {
		column.Values = append(column.Values, validText(line))
	}
	return &hs.TFetchResultsResp{
		Status:      statusOf(nil),
		HasMoreRows: new(false),
		Results:     &hs.TRowSet{Columns: []*hs.TColumn{{StringVal: column}}},
	}
}
