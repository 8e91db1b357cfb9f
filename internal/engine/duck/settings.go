package duck

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/duckgen"
)

// openLocked opens a database that can reach only the spec's folders, and whose
// settings, but for those the engine itself changes, are locked.
func openLocked(s spec) (*database, error) {
	settings := map[string]string{
		"temp_directory":             s.TempDir,
		"allow_persistent_secrets":   "false",
		"allow_community_extensions": "false",
		// A file may be replaced by one of the same size within one tick of the clock.
		"enable_external_file_cache": "false",
		// The defaults grow with the host's cores, and every idle engine would pay for them.
		"threads":       "1",
		"async_threads": "4",
		"pin_threads":   "off",
		// Workers yield between slices of work. Otherwise a change in their number, and
		// every statement after it, would wait for a whole scan.
		"scheduler_process_partial": "true",
	}
	if s.MaxTemp > 0 {
		settings["max_temp_directory_size"] = strconv.FormatInt(s.MaxTemp, 10) + "B"
	}
	db, err := openDatabase(settings)
	if err != nil {
		return nil, err
	}
	if err := db.use(context.Background(), connection.registerNative); err != nil {
		return nil, err
	}
	allowed := []string{duckgen.Text(s.TempDir)}
	for _, dir := range slices.Concat(s.ReadDirs, s.WriteDirs) {
		allowed = append(allowed, duckgen.Text(dir))
	}
	return db, db.exec(context.Background(),
		"SET GLOBAL TimeZone = 'UTC'",
		"SET allowed_directories = ["+strings.Join(allowed, ", ")+"]",
		"SET allowed_configs = ['memory_limit', 'threads', 'enable_progress_bar', 'enable_progress_bar_print']",
		"SET enable_external_access = false",
		"SET lock_configuration = true")
}
