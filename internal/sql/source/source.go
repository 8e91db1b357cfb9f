// Package source describes a table as a statement reads it: its columns, and the
// files that hold its rows. Catalogs fill it in, and duckgen turns it into a scan.
package source

import (
	"net/url"
	"time"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

// NullPartition is how Hive spells NULL in a folder's name.
const NullPartition = "__HIVE_DEFAULT_PARTITION__"

// Table is one table at one moment. It is not changed once a catalog has returned it.
type Table struct {
	Database, Name string
	Format         Format
	Location       string // URL of the file or folder
	Modified       time.Time
	// Columns ends with the partition columns, of which there are Partitions.
	Columns    []types.Field
	Partitions int
	Files      []File
	// Comments holds, by column name, what a reader should know of how a column got its type.
	Comments map[string]string

	// Managed is set for a warehouse table, and nil for any other. Its Partitions is zero.
	Managed *Managed
	// Hidden is how many of the last Columns a star leaves out. See WithRowIDs.
	Hidden int
}

// Format is how a table's files are encoded, spelled as Spark names the provider.
type Format string

// The formats that can be read.
const (
	Parquet Format = "parquet"
	CSV     Format = "csv"
	JSON    Format = "json"
	Iceberg Format = "iceberg"
)

// File is one data file.
type File struct {
	URL  string
	Size int64
	// Partition holds a value for each partition column, unescaped; nil is NULL.
	Partition []*string
	// Layout is the same pointer for all the files of a table that are read alike.
	Layout *Layout
	// Rows includes deleted ones. It is zero for CSV and JSON.
	Rows int64

	// The rest is for the files of warehouse tables, whose URLs are Iceberg's locations.
	// A file without a Layout is read by its field ids.
	Deletes  []Delete // the position delete files that may name its rows
	Sequence int64    // of the commit that added it
	// Refusal, if set, says why the file cannot be read rightly. A scan of it fails.
	Refusal *sqlerr.Error
}

// Alike groups the files that can be read together: they have one Layout, and all or none
// have Deletes. The groups are in the order of their first files.
func (t *Table) Alike() (groups [][]File) {
	type kind struct {
		layout  *Layout
		deletes bool
	}
	places := map[kind]int{}
	for _, f := range t.Files {
		k := kind{f.Layout, len(f.Deletes) > 0}
		if _, known := places[k]; !known {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], f)
	}
	return groups
}

// PathOf returns the path in a lake's file URL, and any other URL as it is.
// For an Iceberg location, see LocalPath.
func PathOf(location string) string {
	if u, err := url.Parse(location); err == nil && u.Scheme == "file" {
		return u.Path
	}
	return location
}
