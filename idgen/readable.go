package idgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/corrid/corrid/internal/idtext"
)

const (
	labelSeparator = "/"
	maxLabelBytes  = 200
)

// Readable returns a generator that puts labels in front of g's IDs, as in
// "1234/Oldwood/01ARZ3NDEKTSV4RRFFQ69G5FAV". It is cheap enough to make one
// for each ID.
//
// It never mints an invalid correlation ID. A label that is empty, or holds a
// character that an ID may not, is an error, and so are labels of more than 200
// bytes in all, with their slashes. That leaves room for the IDs of any scheme
// here; if another generator's ID does not fit or is not valid, NewID fails.
func Readable(g Generator, labels ...string) (Generator, error) {
	if len(labels) == 0 {
		return nil, errors.New("idgen: a readable ID needs a label")
	}
	for i, label := range labels {
		if err := idtext.Check(label); err != nil {
			return nil, fmt.Errorf("idgen: label %d cannot be part of an ID: %w", i+1, err)
		}
	}
	prefix := strings.Join(labels, labelSeparator) + labelSeparator
	if len(prefix) > maxLabelBytes {
		return nil, fmt.Errorf("idgen: the labels and their slashes take %d bytes, and the limit is %d", len(prefix), maxLabelBytes)
	}
	return waitingLike(g, func(ctx context.Context) (string, error) {
		id, err := g.NewID(ctx)
		if err != nil {
			return "", err
		}
		labelled := prefix + id
		if err := cmp.Or(idtext.Check(id), idtext.Check(labelled)); err != nil {
			return "", fmt.Errorf("idgen: readable ID: %w", err)
		}
		return labelled, nil
	}), nil
}
