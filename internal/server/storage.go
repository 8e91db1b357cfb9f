package server

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/inari/inari/internal/catalog/warehouse"
	"github.com/inari/inari/internal/store"
)

// These are in the data folder, unless the settings name others.
const (
	storeFile       = "inari.db"
	warehouseFolder = "warehouse"
)

func (s *Server) storeLocation() string {
	return cmp.Or(string(s.config.Store), filepath.Join(string(s.config.Data), storeFile))
}

func (s *Server) warehouseLocation() string {
	return cmp.Or(string(s.config.Warehouse), filepath.Join(string(s.config.Data), warehouseFolder))
}

func (s *Server) storeID(ctx context.Context) (string, error) {
	db, err := store.Open(ctx, s.storeLocation())
	if err != nil {
		return "", err
	}
	defer db.Close()
	return db.ID(ctx)
}

func (s *Server) openStore(ctx context.Context) (*store.Store, error) {
	db, err := store.Open(ctx, s.storeLocation())
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, func() {
		if err := db.Close(); err != nil {
			s.log.Warn("cannot close the store", "cause", err)
		}
	})
	return db, nil
}

func (s *Server) openWarehouse(db *store.Store) (*warehouse.Warehouse, error) {
	w, err := warehouse.Open(s.warehouseLocation(), db, s.log)
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, w.Close)
	return w, nil
}
