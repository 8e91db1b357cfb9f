package warehouse

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
)

var (
	unresolvedColumn = sqlerr.Class{Name: "UNRESOLVED_COLUMN.WITH_SUGGESTION", State: "42703"}
	fieldExists      = sqlerr.Class{Name: "FIELD_ALREADY_EXISTS", State: "42710"}
	badChange        = sqlerr.Class{Name: "NOT_SUPPORTED_CHANGE_COLUMN", State: "0A000"}
)

func noColumn(path []string, siblings []iceberg.NestedField) error {
	names := make([]string, len(siblings))
	for i, f := range siblings {
		names[i] = f.Name
	}
	return unresolvedColumn.New("A column or field with name %s cannot be resolved.%s", sqlerr.Quote(path...), sqlerr.Suggest(path[len(path)-1], names))
}

// Alter implements catalog.Warehouse. It rewrites no data file.
func (w *Warehouse) Alter(ctx context.Context, database, name string, alterations ...catalog.Alteration) error {
	n := tableName{database, name}
	_, err := w.update(ctx, n, func(now *state, _ *draft) (table.Metadata, error) {
		b, err := table.MetadataBuilderFromBase(now.meta, now.location)
		if err != nil {
			return nil, err
		}
		e := &editor{b: b, meta: now.meta, fields: now.meta.CurrentSchema().Fields(), lastID: now.meta.LastColumnID()}
		for _, a := range alterations {
			if err := e.alter(a); err != nil {
				return nil, err
			}
		}
		if err := e.finish(); err != nil || !b.HasChanges() {
			return nil, err
		}
		return b.Build()
	})
	return tableError(err, n)
}

// editor gathers alterations, so that they add at most one schema.
type editor struct {
	b      *table.MetadataBuilder
	meta   table.Metadata
	fields []iceberg.NestedField
	lastID int
}

func (e *editor) alter(a catalog.Alteration) error {
	switch a := a.(type) {
	case catalog.AddColumn:
		return e.add(a)
	case catalog.DropColumn:
		err := e.editField(a.Path, true, func(siblings []iceberg.NestedField, i int) ([]iceberg.NestedField, error) {
			if len(siblings) == 1 {
				return nil, badChange.New("%s cannot be dropped, because it is the only column of its table or struct.", sqlerr.Quote(a.Path...))
			}
			return slices.Delete(siblings, i, i+1), nil
		})
		if a.IfExists && unresolvedColumn.Has(err) {
			return nil
		}
		return err
	case catalog.RenameColumn:
		return e.editField(a.Path, true, func(siblings []iceberg.NestedField, i int) ([]iceberg.NestedField, error) {
			if other := indexOfName(siblings, a.Name); other >= 0 && other != i {
				return nil, fieldExists.New("Cannot rename %s, because %s already exists.", sqlerr.Quote(a.Path...), sqlerr.Quote(a.Name))
			}
			siblings[i].Name = a.Name
			return siblings, nil
		})
	case catalog.AlterColumn:
		return e.editField(a.Path, a.Place != catalog.Place{} || a.Comment != nil, func(siblings []iceberg.NestedField, i int) ([]iceberg.NestedField, error) {
			if err := alterField(&siblings[i], a); err != nil {
				return nil, err
			}
			return place(siblings, i, a.Place)
		})
	case catalog.SetProperties:
		return errors.Join(setProperties(e.b, e.meta.Version(), a.Set), e.b.RemoveProperties(a.Unset))
	}
	return fmt.Errorf("unknown alteration %T", a)
}

func (e *editor) add(a catalog.AddColumn) error {
	path := append(slices.Clone(a.Parent), a.Column.Name)
	if a.Column.NotNull {
		return badChange.New("%s cannot be added as NOT NULL, because the rows that are there have no value for it.", sqlerr.Quote(path...))
	}
	return e.editSiblings(path, true, func(siblings []iceberg.NestedField) ([]iceberg.NestedField, error) {
		if indexOfName(siblings, a.Column.Name) >= 0 {
			return nil, fieldExists.New("Cannot add the column %s, because it already exists.", sqlerr.Quote(path...))
		}
		added, err := newFields([]source.Column{a.Column}, &e.lastID)
		if err != nil {
			return nil, err
		}
		return place(append(siblings, added...), len(siblings), a.Place)
	})
}

func alterField(f *iceberg.NestedField, a catalog.AlterColumn) error {
	if a.Type != nil {
		wider, err := newType(source.Column{Name: f.Name, Type: *a.Type}, new(int))
		if err != nil {
			return err
		}
		was, err := columnsOf([]iceberg.NestedField{*f})
		switch {
		case err != nil:
			return err
		case widens(f.Type, wider):
			f.Type = wider
		case !was[0].Type.Equal(*a.Type) && !f.Type.Equals(wider):
			return badChange.New("The column %s cannot be changed from %q to %q. Only INT to BIGINT, FLOAT to DOUBLE, and a DECIMAL to a greater precision can be.",
				sqlerr.Quote(a.Path...), was[0].Type.SQL(), a.Type.SQL())
		}
	}
	if a.NotNull != nil {
		if *a.NotNull && !f.Required {
			return badChange.New("The column %s cannot be made NOT NULL, because it may hold NULL already.", sqlerr.Quote(a.Path...))
		}
		f.Required = *a.NotNull
	}
	if a.Comment != nil {
		f.Doc = *a.Comment
	}
	return nil
}

func widens(from, to iceberg.Type) bool {
	switch from := from.(type) {
	case iceberg.Int32Type:
		return to.Equals(iceberg.Int64Type{})
	case iceberg.Float32Type:
		return to.Equals(iceberg.Float64Type{})
	case iceberg.DecimalType:
		to, ok := to.(iceberg.DecimalType)
		return ok && to.Scale() == from.Scale() && to.Precision() > from.Precision()
	}
	return false
}

func place(siblings []iceberg.NestedField, i int, p catalog.Place) ([]iceberg.NestedField, error) {
	if p == (catalog.Place{}) {
		return siblings, nil
	}
	f, to := siblings[i], 0
	siblings = slices.Delete(siblings, i, i+1)
	if !p.First {
		if to = indexOfName(siblings, p.After) + 1; to == 0 {
			return nil, noColumn([]string{p.After}, siblings)
		}
	}
	return slices.Insert(siblings, to, f), nil
}

func (e *editor) editField(path []string, structOnly bool, edit func(siblings []iceberg.NestedField, i int) ([]iceberg.NestedField, error)) error {
	return e.editSiblings(path, structOnly, func(siblings []iceberg.NestedField) ([]iceberg.NestedField, error) {
		i := indexOfName(siblings, path[len(path)-1])
		if i < 0 {
			return nil, noColumn(path, siblings)
		}
		return edit(siblings, i)
	})
}

// editSiblings edits the fields among which the last name of path is, or would be.
func (e *editor) editSiblings(path []string, structOnly bool, edit func([]iceberg.NestedField) ([]iceberg.NestedField, error)) error {
	var descend func(t iceberg.Type, rest []string) (iceberg.Type, error)
	descend = func(t iceberg.Type, rest []string) (_ iceberg.Type, err error) {
		parts := partsOf(t)
		i := indexOfName(parts, rest[0])
		_, isStruct := t.(*iceberg.StructType)
		_, isMap := t.(*iceberg.MapType)
		switch {
		case parts == nil || i < 0 && len(rest) > 1:
			err = noColumn(path, parts)
		case isMap && i == 0:
			err = badChange.New("%s cannot be changed, because it is in the key of a map.", sqlerr.Quote(path...))
		case len(rest) > 1:
			parts[i].Type, err = descend(parts[i].Type, rest[1:])
		case structOnly && !isStruct:
			err = badChange.New("%s is not a field of a struct.", sqlerr.Quote(path...))
		default:
			parts, err = edit(parts)
		}
		if err != nil {
			return nil, err
		}
		return withParts(t, parts), nil
	}
	root, err := descend(&iceberg.StructType{FieldList: e.fields}, path)
	if err == nil {
		e.fields = partsOf(root)
	}
	return err
}

func (e *editor) finish() error {
	old := e.meta.CurrentSchema()
	schema := iceberg.NewSchemaWithIdentifiers(0, old.IdentifierFieldIDs, e.fields...)
	if schema.Equals(old) {
		return nil
	}
	if err := errors.Join(checkFields(e.fields), e.checkStillThere(schema)); err != nil {
		return err
	}
	return errors.Join(e.b.AddSchema(schema), e.b.SetCurrentSchemaID(-1), e.updateNameMapping(schema))
}

// checkStillThere refuses a schema that other parts of the metadata would not fit.
func (e *editor) checkStillThere(schema *iceberg.Schema) error {
	uses := map[int]string{}
	for _, id := range schema.IdentifierFieldIDs {
		uses[id] = "it identifies the table's rows"
	}
	for _, f := range e.meta.SortOrder().Fields() {
		uses[f.SourceID()] = "the table is sorted by it"
	}
	spec := e.meta.PartitionSpec()
	for _, f := range spec.Fields() {
		uses[f.SourceID()] = "the table is partitioned by it"
		if column, ok := schema.FindFieldByName(f.Name); ok && column.ID != f.SourceID() {
			return fieldExists.New("The name %s is that of one of the table's partition fields.", sqlerr.Quote(f.Name))
		}
	}
	for id, use := range uses {
		if path := pathOf(e.meta.CurrentSchema().Fields(), id); path != nil && pathOf(e.fields, id) == nil {
			return badChange.New("The column %s cannot be dropped, because %s.", sqlerr.Quote(path...), use)
		}
	}
	return nil
}

// updateNameMapping lets files without field ids be added under the new names too. A name
// stays with the column that had it first, since old files may hold it.
func (e *editor) updateNameMapping(schema *iceberg.Schema) error {
	mapping := e.meta.NameMapping()
	if mapping == nil {
		return nil
	}
	text, err := json.Marshal(extendMapping(mapping, schema.Fields()))
	if err != nil {
		return err
	}
	return e.b.SetProperties(iceberg.Properties{nameMappingKey: string(text)})
}

func extendMapping(mapping []iceberg.MappedField, fields []iceberg.NestedField) []iceberg.MappedField {
	mapping = slices.Clone(mapping)
	for _, f := range fields {
		i := slices.IndexFunc(mapping, func(m iceberg.MappedField) bool { return m.FieldID != nil && *m.FieldID == f.ID })
		if i < 0 {
			i, mapping = len(mapping), append(mapping, iceberg.MappedField{FieldID: &f.ID, Names: []string{}})
		}
		if !slices.ContainsFunc(mapping, func(m iceberg.MappedField) bool { return slices.Contains(m.Names, f.Name) }) {
			mapping[i].Names = append(slices.Clone(mapping[i].Names), f.Name)
		}
		mapping[i].Fields = extendMapping(mapping[i].Fields, partsOf(f.Type))
	}
	return mapping
}
