package query

import (
	"context"
	"errors"
	"slices"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// opening is a table or a stored view, with a user's rights on that very object.
type opening struct {
	key    [2]string // its database and name
	table  *source.Table
	view   *catalog.View
	access *policy.Access
}

func (o opening) object() policy.Object {
	if o.table != nil {
		return policy.TableOf(o.table)
	}
	return policy.Table(o.key[0], o.key[1])
}

func objectOf(kind catalog.Kind, database, name string) policy.Object {
	switch {
	case kind == catalog.ReadOnlyTable:
		return policy.LakeTable(database, name)
	case name == "":
		return policy.Database(database)
	}
	return policy.Table(database, name)
}

// shownTo returns the catalog without what a user may not see.
func (s *Service) shownTo(a *policy.Access) *catalog.Catalog {
	if a.Admin() {
		return s.catalog
	}
	return s.catalog.Showing(func(kind catalog.Kind, database, name string) bool { return a.Sees(objectOf(kind, database, name)) })
}

// look opens the table or stored view that name stands for, if the user sees it.
func (s *Service) look(ctx context.Context, a *policy.Access, current string, name []string) (o opening, err error) {
	database, last, err := catalog.Split(current, name)
	if err != nil {
		return o, err
	}
	o.key = [2]string{database, last}
	o.access, err = a.Look(ctx, policy.Table(database, last), func(a *policy.Access) (err error) {
		o.table, o.view, err = s.shownTo(a).Relation(ctx, current, name...)
		return err
	})
	if err == nil {
		return o.by(ctx, s, a, current, name)
	}
	if fault, ok := errors.AsType[*sqlerr.Error](err); ok && fault.Class != sqlerr.TableNotFound && o.access != nil {
		inLake, managed := policy.LakeTable(database, last), policy.Table(database, last)
		if a = o.access; a.Restricted(inLake) || a.Restricted(managed) || !a.May(policy.Select, inLake) && !a.May(policy.Select, managed) {
			err = withhold(err) // what is wrong with a file may be one of its values
		}
	}
	return o, err
}

// by returns o with another user's rights, if they see it.
func (o opening) by(ctx context.Context, s *Service, a *policy.Access, current string, name []string) (opening, error) {
	if o.access = a.AsOf(o.access); !o.access.Sees(o.object()) {
		return opening{}, s.shownTo(o.access).Missing(ctx, current, name...)
	}
	return o, nil
}

// pins returns a pin for each column.
func (o opening) pins() (pins []source.Pin) {
	if o.table == nil {
		for _, c := range o.view.Columns {
			pins = append(pins, source.Pin{Name: c.Name})
		}
		return pins
	}
	for i := range o.table.Columns {
		pins = append(pins, o.table.Pin(i))
	}
	return pins
}

// shownColumns returns the places of the columns that the user may SELECT.
func (o opening) shownColumns() (places []int) {
	all, granted := o.access.May(policy.Select, o.object()), o.access.Columns(o.object())
	for i, pin := range o.pins() {
		if all || slices.ContainsFunc(granted, pin.Is) {
			places = append(places, i)
		}
	}
	return places
}

// relation returns o as listings and descriptions may show it to the user.
func (o opening) relation() *relation {
	r := relationOf(o.table, o.view)
	r.owner, r.partial = ownerOf(o.access, o.object(), r.Properties), !o.access.Whole(o.object())
	if !r.partial {
		return r
	}
	// Whoever writes rows must know their shape.
	writes := slices.ContainsFunc([]policy.Privilege{policy.Insert, policy.Update}, func(p policy.Privilege) bool { return o.access.May(p, o.object()) })
	if !writes {
		all := r.Schema
		r.Schema = nil
		for _, i := range o.shownColumns() {
			r.Schema = append(r.Schema, all[i])
		}
		r.Partitioning = slices.DeleteFunc(slices.Clone(r.Partitioning), func(f source.PartitionField) bool { return source.FindColumn(r.Schema, f.Column[0]) < 0 })
	}
	if o.table != nil && o.table.Managed == nil {
		for i := range r.Schema {
			r.Schema[i].Comment = "" // the lake's own, which may quote a value
		}
	}
	return r
}

// ownerOf falls back on the property, which is all that an object has that was made by nobody in particular.
func ownerOf(a *policy.Access, o policy.Object, properties map[string]string) string {
	if owner := a.Owner(o); owner != "" && owner != identity.Anonymous {
		return owner
	}
	return properties[ownerProperty]
}

func notWhole(what string, o policy.Object) error {
	return policy.Denied.New("Only who may read all of %s, with no row filter or column mask, may see %s.", o, what)
}
