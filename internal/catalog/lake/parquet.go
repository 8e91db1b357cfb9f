package lake

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

const maxFooterBytes = 64 << 20

// readParquet finds a file's columns and rows in its footer.
func readParquet(r io.ReaderAt, size int64) (layout *source.Layout, rows int64, err error) {
	footer, err := readFooter(r, size)
	if err != nil {
		return nil, 0, err
	}
	defer func() {
		// The library panics on a type that it does not know.
		if cause := recover(); cause != nil {
			layout, err = nil, fmt.Errorf("its Parquet footer is damaged (%v)", cause)
		}
	}()
	meta, err := metadata.NewFileMetaData(footer, nil)
	if err != nil {
		return nil, 0, fmt.Errorf("its Parquet footer is damaged (%w)", err)
	}
	if meta.IsSetEncryptionAlgorithm() {
		return nil, 0, refuse("it is encrypted")
	}
	notes := meta.KeyValueMetadata()
	columns, err := writerOf(notes).fields(meta.Schema.Root(), 0)
	if err != nil {
		return nil, 0, err
	}
	if len(columns) == 0 {
		return nil, 0, errors.New("it has no columns")
	}
	if text := notes.FindValue("org.apache.spark.sql.parquet.row.metadata"); text != nil {
		var row any
		if json.Unmarshal([]byte(*text), &row) == nil { // Spark, too, does without one that it cannot parse
			columns = withIntervals(source.Stored{Type: types.StructOf(), Parts: columns}, row).Parts
		}
	}
	for i := range columns {
		if columns[i].Name == "" {
			columns[i].Name = unnamed(i)
		}
	}
	if err := checkNames(columns); err != nil {
		return nil, 0, err
	}
	return &source.Layout{Columns: columns}, meta.NumRows, nil
}

func readFooter(r io.ReaderAt, size int64) ([]byte, error) {
	var tail [8]byte
	if size > int64(len(tail)) {
		if _, err := r.ReadAt(tail[:], size-int64(len(tail))); err != nil {
			return nil, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch magic := string(tail[4:]); {
	case magic == "PARE":
		return nil, refuse("it is encrypted")
	case magic != "PAR1" || length > size-int64(len(tail)):
		return nil, errors.New("it does not end as a Parquet file does. It is in another format, cut short, or still being written")
	case length > maxFooterBytes:
		return nil, refuse("its footer is larger than %d MiB", maxFooterBytes>>20)
	}
	footer := make([]byte, length)
	_, err := r.ReadAt(footer, size-int64(len(tail))-length)
	return footer, err
}

// writer is what a file's notes say about the meaning of its values.
type writer struct {
	julianDates, julianINT96 bool
	geometry                 bool // the engine takes some binary columns for shapes
}

func writerOf(notes metadata.KeyValueMetadata) writer {
	sparkBefore := func(version string) bool {
		v := notes.FindValue("org.apache.spark.version")
		return v != nil && *v < version
	}
	return writer{
		julianDates: sparkBefore("3.0") || notes.FindValue("org.apache.spark.legacyDateTime") != nil,
		julianINT96: sparkBefore("3.1") || notes.FindValue("org.apache.spark.legacyINT96") != nil,
		geometry:    notes.FindValue("geo") != nil,
	}
}

func (w writer) fields(group *schema.GroupNode, depth int) ([]source.Stored, error) {
	fields := make([]source.Stored, group.NumFields())
	for i := range fields {
		node := group.Field(i)
		field, err := w.value(node, depth+1)
		if err != nil {
			return nil, err
		}
		if node.RepetitionType() == parquet.Repetitions.Repeated {
			field = storedArray(node.Name(), field)
		}
		fields[i] = field
	}
	return fields, nil
}

// value describes one occurrence of node.
func (w writer) value(node schema.Node, depth int) (source.Stored, error) {
	if depth > maxNesting {
		return source.Stored{}, refuse("its columns nest more than %d deep", maxNesting)
	}
	group, ok := node.(*schema.GroupNode)
	if !ok {
		return w.primitive(node.(*schema.PrimitiveNode))
	}
	switch group.LogicalType().(type) {
	case schema.NoLogicalType:
		fields, err := w.fields(group, depth)
		if err != nil {
			return source.Stored{}, err
		}
		return storedStruct(group.Name(), fields)
	case schema.ListLogicalType:
		if repeated := onlyRepeatedField(group); repeated != nil {
			element, err := w.element(group, repeated, depth)
			return storedArray(group.Name(), element), err
		}
	case schema.MapLogicalType:
		if pair, ok := onlyRepeatedField(group).(*schema.GroupNode); ok && pair.NumFields() == 2 {
			parts, err := w.fields(pair, depth)
			if err != nil {
				return source.Stored{}, err
			}
			return source.Stored{Name: group.Name(), Type: types.MapOf(parts[0].Type, parts[1].Type), Parts: parts}, nil
		}
	}
	return source.Stored{}, noSparkType(node)
}

func onlyRepeatedField(group *schema.GroupNode) schema.Node {
	if group.NumFields() != 1 || group.Field(0).RepetitionType() != parquet.Repetitions.Repeated {
		return nil
	}
	return group.Field(0)
}

// element follows the format's rules for older lists, where the repeated field is
// the element itself and not a wrapper around it.
func (w writer) element(list *schema.GroupNode, repeated schema.Node, depth int) (source.Stored, error) {
	wrapper, ok := repeated.(*schema.GroupNode)
	if !ok || wrapper.NumFields() != 1 || wrapper.Name() == "array" || wrapper.Name() == list.Name()+"_tuple" {
		return w.value(repeated, depth+1)
	}
	fields, err := w.fields(wrapper, depth)
	if err != nil {
		return source.Stored{}, err
	}
	return fields[0], nil
}

func noSparkType(node schema.Node) error {
	return refuse("its column %s has the Parquet type %s, which Inari cannot represent", sqlerr.Quote(node.Path()), node.LogicalType())
}
