package clash

import (
	"context"
	"net/http"
)

var client = &http.Client{} // want `this http.Client`

func call(context.Context) {}

func Handle(ctx context.Context) {
	call(context.TODO()) // want `has no ID`
}
