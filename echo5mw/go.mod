module github.com/corrid/corrid/echo5mw

go 1.25.0

require (
	github.com/labstack/echo/v5 v5.3.1
	github.com/corrid/corrid v0.0.0-20261231174742-7ddd9a540f15
)

require (
	github.com/google/uuid v1.6.0 // indirect
	github.com/matoous/go-nanoid/v2 v2.1.0 // indirect
	github.com/oklog/ulid/v2 v2.1.0 // indirect
	go.opentelemetry.io/otel v1.34.0 // indirect
	go.opentelemetry.io/otel/trace v1.34.0 // indirect
	golang.org/x/time v0.15.0 // indirect
)

replace github.com/corrid/corrid => ../
