// Package nosubstrait spares a program that imports it most of its start-up time.
//
// As iceberg-go initializes, it parses the definitions of all Substrait's functions: a tenth of a second and 32 MB,
// in every engine and every short command. It needs them only to filter rows itself, which Inari never asks of it.
// So this package swaps the folder of definitions for one that defines nothing. Such a filter would then fail, not mislead.
//
// Go initializes ready packages in the order of their paths. This one needs only package embed, as Substrait's
// do, and its path comes before theirs. TestStartingParsesNoDefinitions fails if that ceases to work.
package nosubstrait

import (
	"embed"
	_ "unsafe" // for go:linkname
)

//go:linkname definitions github.com/substrait-io/substrait.substraitExtensionsFS
var definitions embed.FS

//go:embed extensions
var none embed.FS

func init() { definitions = none }
