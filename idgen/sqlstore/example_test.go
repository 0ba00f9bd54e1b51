package sqlstore_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	"github.com/corrid/corrid/idgen/sequence"
	"github.com/corrid/corrid/idgen/sqlstore"
)

// This needs a driver, and a database in which CreateTables and CreateSegment
// have been run.
func Example() {
	ctx := context.Background()
	pool, err := sql.Open("pgx", "postgres://127.0.0.1/shop")
	if err != nil {
		log.Fatal(err)
	}
	orders, err := sequence.NewSegment(ctx, sqlstore.PostgreSQL(pool).Segment("orders"))
	if err != nil {
		log.Fatal(err)
	}
	defer orders.Close()
	fmt.Println(orders.Next(ctx))
}

// The table's name goes into SQL, so only a plain one is accepted.
func ExampleNewAutoIncrement() {
	var east, west *sql.DB
	_, err := sqlstore.NewAutoIncrement("order ids", sqlstore.MySQL(east), sqlstore.MySQL(west))
	fmt.Println(err)
	// Output: sqlstore: the table name "order ids" does not match ^[a-z_][a-z0-9_]{0,62}$
}
