package logsearch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/corrid/corrid/internal/logsearch/record"
)

const maxLine = 64 << 20

func find(ctx context.Context, id string, paths []string) ([]record.Record, error) {
	whole, err := regexp.Compile(`(^|[^[:alnum:]])` + regexp.QuoteMeta(id) + `($|[^[:alnum:]])`)
	if err != nil {
		return nil, err
	}
	var records []record.Record
	var problems []error
	for _, root := range paths {
		problems = append(problems, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				records, err = appendMatches(records, whole, path)
			}
			problems = append(problems, err)
			return ctx.Err()
		}))
	}
	return records, errors.Join(problems...)
}

func appendMatches(records []record.Record, whole *regexp.Regexp, path string) ([]record.Record, error) {
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return records, err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxLine)
	for n := 1; lines.Scan(); n++ {
		if whole.Match(lines.Bytes()) {
			records = append(records, record.Parse(path, n, lines.Text()))
		}
	}
	if err := lines.Err(); err != nil {
		return records, fmt.Errorf("%s: %w", path, err)
	}
	return records, nil
}
