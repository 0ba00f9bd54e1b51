// Package scoped gives the store a handle that is cancelled with the request.
package scoped

import (
	"context"

	"gorm.io/gorm"

	"example.com/app/orm/scoped/store"
)

func Get(ctx context.Context, db *gorm.DB) { store.Store{DB: db.WithContext(ctx)}.Get(ctx) }
