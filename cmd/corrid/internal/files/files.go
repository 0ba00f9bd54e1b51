// Package files is the source for files, directories and pipes.
package files

import (
	"io"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// New returns the logs under paths, of which "-" means stdin.
func New(paths []string, stdin io.Reader) *source.Files { return source.NewFiles(paths, stdin) }
