package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/corrid/corrid/correlation"
)

// An outboxRow is an event that waits to be sent.
type outboxRow struct {
	Order   string
	Payload string
	Headers correlation.MapCarrier // in SQL, a JSON column
}

// A store stands in for your database, so that the example needs no server.
// Each method gives the SQL that replaces it. Here an order and its row are one
// file, which a rename makes appear whole or not at all; nothing is synced to disk.
type store struct{ dir string }

type transaction struct {
	Order  string
	Outbox outboxRow
}

const unsentSuffix = ".unsent"

func (s store) path(order, suffix string) string { return filepath.Join(s.dir, order+suffix) }

// commit stores both the order and its row, or neither:
//
//	BEGIN;
//	INSERT INTO orders (number) VALUES ($1);
//	INSERT INTO outbox (order_number, payload, headers) VALUES ($1, $2, $3);
//	COMMIT;
func (s store) commit(order string, row outboxRow) error {
	data, err := json.Marshal(transaction{order, row})
	if err != nil {
		return err
	}
	if err := os.WriteFile(s.path(order, ".part"), data, 0o600); err != nil {
		return err
	}
	return os.Rename(s.path(order, ".part"), s.path(order, unsentSuffix))
}

// unsent returns the rows that wait:
//
//	SELECT order_number, payload, headers FROM outbox WHERE NOT sent ORDER BY id;
func (s store) unsent() (rows []outboxRow, err error) {
	files, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), unsentSuffix) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(s.dir, file.Name()))
		if err != nil {
			return nil, err
		}
		var tx transaction
		if err := json.Unmarshal(data, &tx); err != nil {
			return nil, err
		}
		rows = append(rows, tx.Outbox)
	}
	return rows, nil
}

// markSent takes rows out of the wait:
//
//	UPDATE outbox SET sent = true WHERE order_number = $1;
func (s store) markSent(rows []outboxRow) error {
	for _, row := range rows {
		if err := os.Rename(s.path(row.Order, unsentSuffix), s.path(row.Order, ".sent")); err != nil {
			return err
		}
	}
	return nil
}
