package masstransit

import (
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/examples/recipes/internal/recipetest"
)

const (
	traceID      = "4bf92f3577b34da6a3ce929d0e0e4736"
	activity     = "00-" + traceID + "-00f067aa0ba902b7-01"
	conversation = "5d8a0000-5d8c-0015-1f2e-08dd1de7d5a1"
)

func TestTheIDOfAnEnvelope(t *testing.T) {
	for headers, want := range map[string]string{
		`{"Retries":[1],"Correlation-Id":"A","MT-Activity-Id":"` + activity + `"}`: "A",
		`{"MT-Activity-Id":"` + activity + `"}`:                                    traceID,
		`{"Correlation-Id":"not\nvalid"}`:                                          conversation,
		`null`:                                                                     conversation,
		`7`:                                                                        conversation,
	} {
		ctx := Extract(t.Context(), []byte(`{"headers":`+headers+`,"conversationId":"`+conversation+`","message":{}}`))
		recipetest.Equal(t, headers, correlation.FromContext(ctx), want)
	}
	for _, body := range []string{"", "<xml/>", `{"conversationId":"not\nvalid"}`} {
		recipetest.Equal(t, "the length of a new ID", len(correlation.FromContext(Extract(t.Context(), []byte(body)))), 26)
	}
}

func TestTheTraceGoesBackInMassTransitsHeader(t *testing.T) {
	ctx := Extract(t.Context(), []byte(`{"headers":{"Correlation-Id":"A","MT-Activity-Id":"`+activity+`"}}`))
	recipetest.Equal(t, "the headers", Headers(ctx), map[string]string{"Correlation-Id": "A", "MT-Activity-Id": activity})
}
