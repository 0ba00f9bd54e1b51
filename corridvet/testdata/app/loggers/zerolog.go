package loggers

import (
	"context"

	"github.com/rs/zerolog"
	"github.com/rs/zerolog/log"
)

func Zerolog(ctx context.Context, logger zerolog.Logger, err error) {
	log.Info().Str("k", "v").Msg("a") // want `zerolog's Msg writes a record without the ID: add .Ctx\(ctx\) to the event`
	log.Err(err).Send()               // want `zerolog's Send`
	logger.Warn().                    // want `zerolog's Msgf`
						Int("k", 1).
						Msgf("%d", 1)
	event := logger.Info()
	event.Str("k", "v")
	event.Msg("a")       // want `zerolog's Msg`
	log.Printf("%d", 1)  // want `zerolog's Printf`
	logger.Print("a", 1) // want `zerolog's Print`
	logger.Print(err)    // want `no fix, because the arguments would be formatted`

	logger.Info().Str("k", "v").Ctx(ctx).Msg("a")
	given := logger.Info()
	given.Ctx(ctx)
	given.Msg("a")
}
