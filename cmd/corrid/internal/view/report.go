package view

import "github.com/corrid/corrid/cmd/corrid/internal/search"

// Where says what was read, as in "3 of 17 files (1.2 GB)".
func Where(r *search.Report) string { return r.Where() }

// Notes says what was assumed, left out and failed. They may hold text from logs.
func Notes(r *search.Report) []string { return r.Notes() }
