package orm

import (
	"context"
	"net/http"

	"gorm.io/gorm"
)

type user struct{ ID int }

var global *gorm.DB

func get() *gorm.DB { return global }

type repo struct {
	db *gorm.DB
	*gorm.DB
	query *gorm.DB
}

func (r *repo) Queries(ctx context.Context, u *user) error {
	r.db.Where("id = ?", 1).First(u)                 // want `this GORM query has no ID: start it with WithContext\(correlation.Detach\(ctx\)\)$`
	global.Create(u)                                 // want `this GORM query`
	get().Save(u)                                    // want `this GORM query`
	r.Delete(u)                                      // want `this GORM query`
	r.db.Where("id IN (?)", r.db.Table("t")).Find(u) // want `this GORM query`

	db := get() // want `this GORM query`
	db = db.Where("id = 1")
	db.Find(u)
	tx := r.db.Begin() // want `this GORM query`
	save(ctx, tx)
	tx.Commit()
	return r.db.Transaction(func(tx *gorm.DB) error { // want `this GORM query`
		return tx.Create(u).Error
	})
}

func save(ctx context.Context, tx *gorm.DB) { tx.Save(nil) }

func (r *repo) Fine(ctx context.Context, u *user) {
	r.db.WithContext(ctx).First(u)
	r.db.Model(u).WithContext(ctx).First(u)
	r.db.Session(&gorm.Session{Context: ctx}).First(u)
	r.db.DB()
	ctx.Value(0).(*gorm.DB).First(u)
	r.query.Find(u)
	optional := r.db
	if optional != nil {
		optional.First(u)
	}
}

func (r *repo) Unsure(ctx context.Context, given *gorm.DB) {
	given.First(nil)          // want `no fix, because it may already have a context`
	r.query = r.db.Model(nil) // want `no fix, because the context may be kept`
}

func Debug(ctx context.Context) {
	global.Debug().First(nil) // want `this GORM query`
}

func Routes(mux *http.ServeMux, db *gorm.DB) {
	db.AutoMigrate(user{})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		db.First(nil) // want `this GORM query`
	})
}

func Open(dialect gorm.Dialector, config *gorm.Config) {
	gorm.Open(dialect, &gorm.Config{}) // want `GORM's default logger does not write the ID`
	gorm.Open(dialect, config)
}

func Optional(ctx context.Context, enabled bool) {
	db := get() // want `no fix, because the handle may be nil`
	if !enabled {
		return
	}
	db.First(nil)
}
