// Command watcher imports each file that arrives in a folder, under the ID in
// the file's name, or a new one if the name has none.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
)

func main() {
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	inbox, err := os.MkdirTemp("", "inbox")
	if err != nil {
		return err
	}
	defer os.RemoveAll(inbox)
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	if err := watcher.Add(inbox); err != nil {
		return err
	}

	// One uploader has an ID, and the other has none.
	withID, err := correlation.WithID(context.Background(), "batch/2041")
	if err != nil {
		return err
	}
	if err := upload(withID, filepath.Join(inbox, "prices.csv")); err != nil {
		return err
	}
	if err := upload(context.Background(), filepath.Join(inbox, "stock.csv")); err != nil { //corrid:ignore this uploader has no ID
		return err
	}

	for left := 2; left > 0; {
		select {
		case err := <-watcher.Errors:
			return err
		case event := <-watcher.Events:
			if event.Has(fsnotify.Create) && filepath.Ext(event.Name) == ".csv" {
				ctx := correlation.StartFromFileName(context.Background(), event.Name)
				if err := correlation.Run(ctx, "import", func(ctx context.Context) error {
					slog.InfoContext(ctx, "imported", "file", filepath.Base(event.Name))
					return nil
				}); err != nil {
					return err
				}
				left--
			}
		}
	}
	return nil
}

// upload renames the file into place, so that the watcher never sees half of it.
func upload(ctx context.Context, path string) error {
	path, err := correlation.FileName(ctx, path)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".part", []byte("kettle,19\n"), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".part", path)
}
