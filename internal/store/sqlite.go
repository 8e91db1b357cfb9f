package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"syscall"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver
)

// With less than FULL, a commit in WAL mode can be lost with the power. fullfsync is for macOS.
const sqliteOptions = "_pragma=busy_timeout(30000)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_pragma=foreign_keys(1)&_txlock=immediate"

// openSQLite makes the file if need be.
func openSQLite(ctx context.Context, path string) (_ *Store, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("open the store %s: %w", path, err)
		}
	}()
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	// Nodes that start together take turns. The lock is on the folder, because closing
	// any descriptor of the file would drop SQLite's own locks.
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return nil, fmt.Errorf("lock its folder: %w", err)
	}
	if err := ensureFile(path); err != nil {
		return nil, err
	}
	source := url.URL{Scheme: "file", Path: path, RawQuery: sqliteOptions}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	// The mode is written into the file, so it waits until the file is known to be ours.
	if err = migrate(ctx, goose.DialectSQLite3, db); err == nil {
		_, err = db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	// SQLite has its writers poll for the lock, which is slower and less fair than a queue.
	return newStore(ctx, db, 1)
}

// ensureFile is needed as SQLite would let everyone read the file, and does not say why it cannot open one.
func ensureFile(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		const readAndWrite = 6
		return syscall.Access(path, readAndWrite)
	} else if err != nil {
		return err
	}
	return file.Close()
}
