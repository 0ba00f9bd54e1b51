package correlation

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// These make up a stored format: names already on disk must keep reading back.
const (
	fileTag    = ".cid="
	fileEscape = "~"
)

// maxFileName is the longest name that the common file systems all take, in bytes.
const maxFileName = 255

// FileName returns path with the ID in ctx written into its last element,
// before the extensions: in/report.csv becomes in/report.cid=ID.csv. An ID
// already there is replaced. Each byte of the ID other than a letter, a digit,
// - or _ is written as ~ and two hex digits, so the result is in the same
// directory and legal on Linux, macOS and Windows.
//
// If ctx has no ID, FileName returns path. It fails if path names no file, or
// if the new name would be over 255 bytes.
func FileName(ctx context.Context, path string) (string, error) {
	id := FromContext(ctx)
	if id == "" {
		return path, nil
	}
	dir, name := filepath.Split(path)
	if strings.Trim(name, ".") == "" {
		return "", errors.New("correlation: the path does not end in a file's name")
	}
	stem, _, extensions, tagged := cutFileTag(name)
	if !tagged {
		// The dot that hides a file starts no extension.
		stem, extensions = cutAtDot(name, len(name)-len(strings.TrimLeft(name, ".")))
	}
	name = stem + fileTag + escapeID(id) + extensions
	if len(name) > maxFileName {
		return "", fmt.Errorf("correlation: with the ID the file's name would be %d bytes, and the limit is %d", len(name), maxFileName)
	}
	return dir + name, nil
}

// StartFromFileName is [Propagator.StartFromFileName] with the [Default] propagator.
func StartFromFileName(ctx context.Context, path string) context.Context {
	return Default().StartFromFileName(ctx, path)
}

// StartFromFileName is like [Propagator.Start], but takes the ID that
// [FileName] wrote into path, if there is a valid one.
func (p *Propagator) StartFromFileName(ctx context.Context, path string) context.Context {
	var in inbound
	if _, escaped, _, tagged := cutFileTag(filepath.Base(path)); tagged {
		in.offer(unescapeID(escaped), SourceFileName, "")
	}
	return p.startJob(ctx, &in)
}

func cutFileTag(name string) (stem, escaped, extensions string, tagged bool) {
	stem, rest, tagged := strings.Cut(name, fileTag)
	escaped, extensions = cutAtDot(rest, 0)
	return stem, escaped, extensions, tagged
}

// cutAtDot splits s before its first dot at or after from.
func cutAtDot(s string, from int) (before, after string) {
	if i := strings.IndexByte(s[from:], '.'); i >= 0 {
		return s[:from+i], s[from+i:]
	}
	return s, ""
}

// escapeID is URL escaping, with a mark that means nothing to a URL, a format
// string or a Windows shell.
func escapeID(id string) string { return fromURLEscapes.Replace(url.QueryEscape(id)) }

var fromURLEscapes = strings.NewReplacer("%", fileEscape, "~", fileEscape+"7E", ".", fileEscape+"2E")

// unescapeID returns the ID in escaped, or something invalid.
func unescapeID(escaped string) string {
	percent := strings.ReplaceAll(escaped, fileEscape, "%")
	if id, err := url.PathUnescape(percent); err == nil {
		return id
	}
	return percent
}
