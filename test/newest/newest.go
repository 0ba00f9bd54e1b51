//go:build newest

// Package newest is never built. It keeps the root module's libraries in this
// module's go.mod, at their newest versions. The workspace uses the higher of
// the two, so make test and make dist get the newest, while the root's go.mod
// stays at the oldest that corrid supports.
package newest

import (
	_ "connectrpc.com/connect"
	_ "github.com/go-logfmt/logfmt"
	_ "github.com/gofiber/fiber/v3"
	_ "github.com/gofrs/flock"
	_ "github.com/google/uuid"
	_ "github.com/klauspost/compress/zstd"
	_ "github.com/matoous/go-nanoid/v2"
	_ "github.com/mattn/go-runewidth"
	_ "github.com/rs/zerolog"
	_ "github.com/sirupsen/logrus"
	_ "github.com/spf13/cobra"
	_ "github.com/tidwall/gjson"
	_ "github.com/ulikunitz/xz"
	_ "golang.org/x/term"
	_ "golang.org/x/text/encoding"
)
