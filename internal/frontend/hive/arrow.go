package hive

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/thrift/lib/go/thrift"
	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/toarrow"
	"github.com/inari/inari/internal/sql/types"
)

// Kyuubi's own JDBC driver can take each page as one Arrow message, in a cell of a binary column.
// It is sent no schema, and works that out from the Thrift types.

const (
	formatKey      = "kyuubi.operation.result.format"
	textStampsKey  = "kyuubi.operation.result.arrow.timestampAsString"
	arrowForm      = "arrow"
	textStampsForm = "arrow with timestamps as text"
)

// formOf ignores the setting for other drivers, which would take the message for a value.
func formOf(s *session.Session, overlay map[string]string) string {
	is := func(key, value string) bool {
		set, _ := s.Setting(key)
		return strings.EqualFold(cmp.Or(overlay[key], set), value)
	}
	switch {
	case !is(formatKey, "arrow") || !isKyuubi(s):
		return ""
	case is(textStampsKey, "true"):
		return textStampsForm
	}
	return arrowForm
}

func announceArrow(response *hs.TGetResultSetMetadataResp, schema session.Schema, form string) {
	response.Status.InfoMessages = []string{
		"__kyuubi_operation_result_format__=arrow",
		"__kyuubi_operation_result_arrow_timestampAsString__=" + strconv.FormatBool(form == textStampsForm),
	}
	for i, column := range schema.Columns {
		zone := map[types.Kind]string{types.Timestamp: javaZone(schema.Zone.String()), types.TimestampNTZ: "UTC"}[column.Type.Kind]
		if zone != "" {
			response.Schema.Columns[i].TypeDesc.Types[0].PrimitiveEntry.TypeQualifiers = &hs.TTypeQualifiers{
				Qualifiers: map[string]*hs.TTypeQualifierValue{"session.timeZone": {StringValue: &zone}},
			}
		}
	}
}

// javaZone is for TimeZone.getTimeZone, which takes a bare offset for GMT.
func javaZone(name string) string {
	if strings.IndexAny(name, "+-") == 0 {
		return "GMT" + name
	}
	return name
}

// appendArrowResult is appendFetchResult in this format, where a page with no columns ends the result.
func appendArrowResult(dst []byte, page session.Page, form string) ([]byte, error) {
	if page.Rows == 0 {
		return append(appendRowSetHead(dst, page.Offset, 0), thrift.STOP, thrift.STOP, thrift.STOP), nil
	}
	fields, columns := make([]arrow.Field, len(page.Columns)), make([]arrow.Array, len(page.Columns))
	for i := range columns {
		var err error
		if columns[i], err = arrowColumn(page, i, form); err != nil {
			return nil, err
		}
		fields[i] = arrow.Field{Type: columns[i].DataType(), Nullable: true}
	}
	payload, err := ipc.GetRecordBatchPayload(array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, page.Rows))
	if err != nil {
		return nil, err
	}
	defer payload.Release()

	const binaryMember = 8
	dst = appendField(appendRowSetHead(dst, page.Offset, 1), thrift.STRUCT, binaryMember)
	dst = appendI32(appendList(dst, 1, thrift.STRING, 1), 0)
	start, message := len(dst), bytes.NewBuffer(dst)
	if _, err := payload.WritePayload(message); err != nil {
		return nil, err
	}
	dst = message.Bytes()
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	dst = appendI32(appendField(dst, thrift.STRING, 2), 0) // no nulls
	return append(dst, thrift.STOP, thrift.STOP, thrift.STOP, thrift.STOP, thrift.STOP), nil
}

func arrowColumn(page session.Page, index int, form string) (arrow.Array, error) {
	t := page.Columns[index].Type
	as := toarrow.Type(t, page.Zone)
	switch isStamp := t.Kind == types.Timestamp || t.Kind == types.TimestampNTZ; {
	case t.IsNested(), t.Kind == types.Calendar, isStamp && form == textStampsForm:
		return asTextColumn(page, index)
	case t.Kind == types.YearMonth:
		as = arrow.FixedWidthTypes.MonthInterval
	}
	parts := make([]arrow.Array, len(page.Batches))
	for i, batch := range page.Batches {
		var err error
		if parts[i], err = toarrow.Column(batch.Column(index), as); err != nil {
			return nil, err
		}
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return array.Concatenate(parts, memory.DefaultAllocator)
}

func asTextColumn(page session.Page, index int) (arrow.Array, error) {
	texts := array.NewStringBuilder(memory.DefaultAllocator)
	var cell []byte
	for _, batch := range page.Batches {
		column := batch.Column(index)
		text, err := render.Column(column, page.Columns[index].Type, page.Zone)
		if err != nil {
			return nil, err
		}
		for row := range column.Len() {
			if render.IsNull(column, row) {
				texts.AppendNull()
			} else {
				cell = text(cell[:0], row)
				texts.BinaryBuilder.Append(cell)
			}
		}
	}
	return texts.NewArray(), nil
}
