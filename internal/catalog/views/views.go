// Package views keeps stored views in the store.
package views

import (
	"context"
	"errors"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/store"
)

// maxAttempts bounds a change that keeps losing to others. Each loss is another's success.
const maxAttempts = 100

// New returns the views of a store.
func New(s *store.Store) catalog.Views { return views{s} }

type views struct{ store *store.Store }

func (vs views) List(ctx context.Context, database string) ([]string, error) {
	entries, err := vs.store.Entries(ctx, database)
	var names []string
	for _, e := range entries {
		if e.Kind == store.View {
			names = append(names, e.Name)
		}
	}
	return names, err
}

func (vs views) Holder(ctx context.Context, database, name string) (catalog.Kind, error) {
	e, err := vs.store.Entry(ctx, database, name)
	if errors.Is(err, store.ErrNoEntry) {
		return catalog.Free, nil
	}
	return map[store.Kind]catalog.Kind{store.Table: catalog.WarehouseTable, store.View: catalog.StoredView}[e.Kind], err
}

func (vs views) Get(ctx context.Context, database, name string) (*catalog.View, error) {
	switch e, err := vs.store.Entry(ctx, database, name); {
	case errors.Is(err, store.ErrNoEntry), err == nil && e.Kind != store.View:
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return decode(e)
	}
}

func (vs views) Create(ctx context.Context, v *catalog.View, replace bool) error {
	value, err := encode(v)
	if err != nil {
		return err
	}
	return retry(v.Database, v.Name, func() error {
		err := vs.store.Create(ctx, store.Entry{Database: v.Database, Name: v.Name, Kind: store.View, Value: value})
		if !replace || !errors.Is(err, store.ErrExists) {
			return err
		}
		switch old, err := vs.store.Entry(ctx, v.Database, v.Name); {
		case errors.Is(err, store.ErrNoEntry):
			return store.ErrChanged
		case err != nil:
			return err
		case old.Kind != store.View:
			return store.ErrExists
		default:
			return vs.store.Swap(ctx, old, value)
		}
	})
}

func (vs views) Alter(ctx context.Context, database, name string, edit func(*catalog.View)) error {
	return retry(database, name, func() error {
		old, err := vs.store.Entry(ctx, database, name)
		if err != nil {
			return err
		}
		if old.Kind != store.View {
			return store.ErrNoEntry
		}
		v, err := decode(old)
		if err != nil {
			return err
		}
		edit(v)
		value, err := encode(v)
		if err != nil {
			return err
		}
		return vs.store.Swap(ctx, old, value)
	})
}

func (vs views) Rename(ctx context.Context, database, name, newDatabase, newName string) error {
	err := vs.store.Rename(ctx, store.View, database, name, newDatabase, newName)
	if errors.Is(err, store.ErrNoEntry) {
		return classify(err, database, name)
	}
	return classify(err, newDatabase, newName)
}

func (vs views) Drop(ctx context.Context, database, name string) error {
	_, err := vs.store.Drop(ctx, store.View, database, name)
	return classify(err, database, name)
}

func retry(database, name string, change func() error) error {
	err := change()
	for attempt := 1; attempt < maxAttempts && errors.Is(err, store.ErrChanged); attempt++ {
		err = change()
	}
	return classify(err, database, name)
}

// classify turns the store's refusals into the errors that users see.
func classify(err error, database, name string) error {
	switch quoted := sqlerr.Quote(database, name); {
	case errors.Is(err, store.ErrNoDatabase):
		return sqlerr.SchemaNotFound.New("The schema %s cannot be found.", sqlerr.Quote(database))
	case errors.Is(err, store.ErrNoEntry):
		return sqlerr.TableNotFound.New("The view %s cannot be found.", quoted)
	case errors.Is(err, store.ErrExists):
		return catalog.TableExists.New("A table or view named %s already exists.", quoted)
	case errors.Is(err, store.ErrChanged):
		return catalog.Conflict.New("Other statements kept changing the view %s. Run this one again.", quoted)
	}
	return err
}
