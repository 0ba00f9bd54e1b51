// Package docs_test checks the manual: its Go compiles, its recipes are the
// tested ones, and its links lead somewhere.
package docs_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	// Only the pages use this here, and go mod tidy must keep what it needs.
	_ "github.com/corrid/corrid/logctx/zerologctx"
)

const root = "../.."

var release = flag.String("release", root, "compile the pages in this `folder`, as make apicheck does with the last release's")

// pages returns the text of each Markdown file, by path.
func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md"} {
		files, err := filepath.Glob(filepath.Join(*release, pattern))
		if err != nil || len(files) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			texts[file] = string(text)
		}
	}
	return texts
}

// A block is a piece of Go on a page.
type block struct {
	code   string
	origin string   // page:line
	quotes []string // on the recipes page, the Go files that its section links to
}

func blocks(t *testing.T) (all []block) {
	fenced, goLink := regexp.MustCompile("(?s)```go\n(.*?)```"), regexp.MustCompile(`\]\(([^:) ]*\.go)\)`)
	for page, text := range pages(t) {
		line := 1
		for _, section := range strings.SplitAfter(text, "\n## ") {
			var quotes []string
			if page == filepath.Join(*release, "docs/recipes.md") {
				for _, link := range goLink.FindAllStringSubmatch(section, -1) {
					quotes = append(quotes, filepath.Join(filepath.Dir(page), link[1]))
				}
			}
			for _, at := range fenced.FindAllStringSubmatchIndex(section, -1) {
				origin := fmt.Sprintf("%s:%d", filepath.Base(page), line+strings.Count(section[:at[2]], "\n"))
				all = append(all, block{section[at[2]:at[3]], origin, quotes})
			}
			line += strings.Count(section, "\n")
		}
	}
	return all
}

// importPaths returns the packages that a block may use, by name: the public ones
// of every module in the workspace, and those listed here.
func importPaths(t *testing.T) map[string]string {
	ours, err := exec.Command("go", "list", "-find", "work").Output()
	if err != nil {
		t.Fatal(err)
	}
	paths := map[string]string{
		"amqp091":  "github.com/rabbitmq/amqp091-go",
		"clientv3": "go.etcd.io/etcd/client/v3",
		"echo":     "github.com/labstack/echo/v4",
		"fiber":    "github.com/gofiber/fiber/v3",
		"pgx":      "github.com/jackc/pgx/v5",
		"redis":    "github.com/redis/go-redis/v9",
		"sdktrace": "go.opentelemetry.io/otel/sdk/trace",
	}
	private := regexp.MustCompile(`/corrid/(.*/)?(cmd|examples|internal|test)/`)
	for importPath := range strings.FieldsSeq(string(ours) + `
		context database/sql database/sql/driver encoding/binary encoding/json errors fmt io log log/slog net/http net/http/httptest
		net/netip os strings testing time
		github.com/gorilla/websocket github.com/gin-gonic/gin github.com/go-sql-driver/mysql github.com/go-zookeeper/zk
		github.com/gofiber/fiber/v3/middleware/recover github.com/google/uuid github.com/IBM/sarama
		github.com/jackc/pgx/v5/pgxpool github.com/jackc/pgx/v5/stdlib github.com/jackc/pgx/v5/tracelog
		github.com/rs/zerolog github.com/sirupsen/logrus github.com/twmb/franz-go/pkg/kgo
		go.opentelemetry.io/otel go.opentelemetry.io/otel/metric go.opentelemetry.io/otel/propagation go.uber.org/zap go.uber.org/zap/zapcore
		google.golang.org/grpc google.golang.org/grpc/credentials google.golang.org/grpc/metadata
		github.com/grpc-ecosystem/grpc-gateway/v2/runtime gorm.io/gorm`) {
		if !private.MatchString(importPath) {
			paths[path.Base(importPath)] = importPath
		}
	}
	return paths
}

// asFile gives a block of declarations a package clause and the imports it needs.
func asFile(block, origin string, paths map[string]string) (string, error) {
	if strings.HasPrefix(block, "package ") {
		return block, nil
	}
	block = "//line " + origin + "\n" + block
	file, err := parser.ParseFile(token.NewFileSet(), "", "package block\n"+block, parser.SkipObjectResolution)
	if err != nil {
		return "", err
	}
	imports := map[string]bool{}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && paths[name.Name] != "" {
				imports[fmt.Sprintf("import %s %q\n", name.Name, paths[name.Name])] = true
			}
		}
	}
	return "package block\n" + strings.Join(slices.Sorted(maps.Keys(imports)), "") + block, nil
}

func TestTheGoInThePagesCompiles(t *testing.T) {
	paths, dir := importPaths(t), t.TempDir()
	write := func(name string, content []byte) string {
		name = filepath.Join(dir, name)
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}

	// An overlay makes each block a package of this module without writing to it.
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	var packages []string
	for _, b := range blocks(t) {
		if len(b.quotes) > 0 {
			continue // compiled with the file that it quotes
		}
		source, err := asFile(b.code, b.origin, paths)
		if err != nil {
			t.Fatal(err)
		}
		name := fmt.Sprint("block", len(packages))
		overlay.Replace[name+"/block.go"] = write(name+".go", []byte(source))
		packages = append(packages, "./"+name)
	}
	if len(packages) < 2 {
		t.Fatalf("found only %d blocks", len(packages))
	}
	encoded, err := json.Marshal(overlay)
	if err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", append([]string{"build", "-overlay", write("overlay.json", encoded)}, packages...)...)
	if out, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestRecipesAreLinkedAndQuotedExactly(t *testing.T) {
	for _, b := range blocks(t) {
		holds := func(file string) bool {
			source, err := os.ReadFile(file)
			return err == nil && strings.Contains(string(source), "\n"+b.code)
		}
		if len(b.quotes) > 0 && !slices.ContainsFunc(b.quotes, holds) {
			t.Errorf("%s: the block is not in %v", b.origin, b.quotes)
		}
	}
	tests, err := filepath.Glob(filepath.Join(root, "examples/recipes/*/*_test.go"))
	if err != nil || len(tests) == 0 {
		t.Fatalf("found no recipes: %v", err)
	}
	page := pages(t)[filepath.Join(root, "docs/recipes.md")]
	for _, test := range tests {
		if name := filepath.Base(filepath.Dir(test)); !strings.Contains(page, "](../examples/recipes/"+name+"/") {
			t.Errorf("recipes.md does not link to the recipe for %s", name)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	texts := pages(t)
	heading, notInAnchor := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^a-z0-9 _-]`)
	for page, text := range texts {
		for _, link := range regexp.MustCompile(`\]\(([^:)# ]*)(?:#([^) ]*))?\)`).FindAllStringSubmatch(text, -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			_, err := os.Stat(target)
			anchored := anchor == "" || slices.ContainsFunc(heading.FindAllStringSubmatch(texts[target], -1), func(h []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			})
			if err != nil || !anchored {
				t.Errorf("%s: the link %s leads nowhere", page, link[0])
			}
		}
	}
}
