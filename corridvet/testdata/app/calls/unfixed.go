package calls

import (
	"context"
	"net/http"

	"github.com/go-playground/validator/v10"
	"github.com/goccy/go-yaml"

	"example.com/app/calls/db"
)

func FalseTwins(ctx context.Context, d *db.DB, conn db.Conn, v *validator.Validate) {
	v.Struct(d)
	yaml.Unmarshal(nil, d)
	d.WithContext(ctx).Exec()
	conn.Flush()
	conn.Put("k") // want `no fix, because Put may do more than call PutContext`
}

func Execute(ctx context.Context, cmd *db.Command) {
	cmd.SetContext(ctx)
	cmd.Execute()
}

func Register(program context.Context, mux *http.ServeMux, server *http.Server) {
	call(program)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		call(db.Ctx)  // want `db.Ctx is shared by all requests and has no ID: pass the request.s context or, .* correlation.Detach\(r.Context\(\)\)`
		call(program) // want `program is shared`
		context.AfterFunc(program, func() {})
		call(merge(r.Context(), program))
		server.Shutdown(program)
	})
}
