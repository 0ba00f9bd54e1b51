package store

import (
	"context"

	"gorm.io/gorm"
)

type Store struct{ DB *gorm.DB }

func (s Store) Get(ctx context.Context) {
	s.DB.First(nil) // want `no fix, because it may already have a context`
}
