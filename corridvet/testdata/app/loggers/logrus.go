package loggers

import (
	"context"

	log "github.com/sirupsen/logrus"
)

type overridesLogrus struct{ *log.Entry }

func (o overridesLogrus) WithContext(string) {}

func Logrus(ctx context.Context, logger *log.Logger, fields log.FieldLogger, plain log.StdLogger, o overridesLogrus) {
	log.Infof("a")                     // want `logrus's Infof writes a record without the ID: add .WithContext\(ctx\)`
	log.WithField("k", 1).Warning("a") // want `logrus's Warning`
	logger.Logln(log.InfoLevel, "a")   // want `logrus's Logln`
	fields.Error("a")                  // want `logrus's Error`
	fields.Printf("a")                 // want `logrus's Printf`
	fields.WithError(nil).Debug("a")   // want `logrus's Debug`
	o.Info("a")                        // want `logrus's Info`

	plain.Print("this need not be logrus")
	logger.WithContext(ctx).WithField("k", 1).Info("a")
}

var ofTheProgram = log.WithContext(context.Background())

func Given(ctx context.Context, entry *log.Entry) {
	entry.Info("a")        // want `no fix, because it may already have a context`
	ofTheProgram.Info("a") // want `no fix, because it may already have a context`
}
