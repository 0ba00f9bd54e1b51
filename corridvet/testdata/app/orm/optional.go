package orm

import (
	"net/http"

	"gorm.io/gorm"
)

type replicated struct {
	primary, replica *gorm.DB
	hasReplica       bool
}

func (s *replicated) Replaced(w http.ResponseWriter, r *http.Request) {
	db := s.replica // want `no fix, because the handle may be nil`
	if !s.hasReplica {
		db = s.primary // want `no fix, because the handle may be nil`
	}
	db.First(new(int))
}

func (s *replicated) Guarded(w http.ResponseWriter, r *http.Request) {
	db := s.replica // want `no fix, because the handle may be nil`
	if s.hasReplica && db.First(new(int)).Error != nil {
		w.WriteHeader(http.StatusNotFound)
	}
}

func (s *replicated) Configured(w http.ResponseWriter, r *http.Request) {
	db := s.primary // want `no fix, because .* would work on a copy`
	db.AllowGlobalUpdate = true
	db.First(new(int))
}

func (s *replicated) Chosen(w http.ResponseWriter, r *http.Request, or func(*gorm.DB) *gorm.DB) {
	db := s.replica // want `no fix, because the handle may be nil`
	if !s.hasReplica {
		db = or(db) // want `no fix, because the handle may be nil`
	}
	db.First(new(int))
}
