package tested

import "context"

type Store interface {
	Get(context.Context)
	Put(context.Context)
	Delete(context.Context)
}

func Move(ctx context.Context, s Store) {
	s.Get(context.Background())    // want `no fix, because a test's mock expects`
	s.Put(context.Background())    // want `no fix, because a test's mock expects`
	s.Delete(context.Background()) // want `has no ID: pass [^ ]*$`
}
