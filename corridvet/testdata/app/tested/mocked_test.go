package tested

import "context"

type mock interface {
	On(string, ...any)
	EXPECT() Store
	Any() context.Context
}

func expect(m mock) {
	m.On("Get", context.Background())
	m.EXPECT().Put(context.Background())
	m.EXPECT().Delete(m.Any())
}
