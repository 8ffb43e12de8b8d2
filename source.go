// Package uintlab holds the project's own files, so that the command can set
// up the kernel where there is no checkout. The library is in the packages
// uint, viz, models, datasets and lesson.
package uintlab

import (
	"embed"
	"io/fs"
)

//go:embed go.mod go.sum source.go cmd datasets internal kernel lesson models notebooks uint viz
var source embed.FS

// Source returns the Go sources and the notebooks, laid out as in the repository
// at this release. Which files there are is no part of the API.
func Source() fs.FS { return source }
