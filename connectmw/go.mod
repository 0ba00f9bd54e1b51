module github.com/corrid/corrid/connectmw

go 1.24

require (
	connectrpc.com/connect v1.18.1
	github.com/corrid/corrid v0.0.0-20261231174742-7ddd9a540f15
	google.golang.org/protobuf v1.35.1
)

require (
	github.com/google/uuid v1.6.0 // indirect
	github.com/matoous/go-nanoid/v2 v2.1.0 // indirect
	github.com/oklog/ulid/v2 v2.1.0 // indirect
	go.opentelemetry.io/otel v1.34.0 // indirect
	go.opentelemetry.io/otel/trace v1.34.0 // indirect
)

replace github.com/corrid/corrid => ../
