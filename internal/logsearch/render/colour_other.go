//go:build !windows

package render

import "os"

// enableColour reports whether a terminal now takes colour codes.
func enableColour(*os.File) bool { return true }
