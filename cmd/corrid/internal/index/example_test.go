package index_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/index"
)

func ExampleWriter_Update() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	log := filepath.Join(dir, "app.log")
	_ = os.WriteFile(log, []byte(strings.Repeat("paid order-1017\n", 10_000)), 0o600)

	w, _ := index.OpenWriter(ctx, filepath.Join(dir, "index"), func() {})
	defer w.Close()
	result, err := w.Update(ctx, files.New([]string{log}, nil), index.BlockSize)
	fmt.Println(result.Indexed, result.Read, err)
	// Output: 1 160000 <nil>
}
