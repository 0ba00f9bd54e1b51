// Package built changes queries in place, which works only on the query itself.
package built

import (
	"context"

	"example.com/app/orm/built/queries"
)

func Delete(ctx context.Context) {
	q := queries.Open // want `no fix, because it may be a query under construction`
	q.Where("id = 1")
	q.Delete(nil)
}

func Find(ctx context.Context) {
	queries.Orders().Find(nil) // want `no fix, because it may be a query under construction`
	queries.Get().Find(nil)    // want `this GORM query has no ID: start it with [^ ]*$`
}
