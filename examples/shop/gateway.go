package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

// startGateway starts the front door, where an order gets its ID: net/http, with slog's JSON.
func (s *shop) startGateway(ordersURL string) (string, error) {
	// After Setup, slog's default logger, http.DefaultClient and httpmw.Handler need no more.
	http.DefaultClient.Transport = s.pool
	log := slog.NewJSONHandler(s.logs["gateway"], &slog.HandlerOptions{Level: s.level()})
	if err := corrid.Setup(log.WithAttrs([]slog.Attr{slog.String("service", "gateway")}), s.options()...); err != nil {
		return "", err
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /prices", streamPrices)
	mux.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		var o order
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<10)).Decode(&o)
		if err == nil {
			err = o.validate()
		}
		if err != nil {
			correlation.SetError(r.Context(), err)
			http.Error(w, "bad order: "+err.Error(), http.StatusBadRequest)
			return
		}

		ctx := withOrder(r.Context(), o)
		slog.InfoContext(ctx, "order received", "item", o.Item, "quantity", o.Quantity)
		slog.DebugContext(ctx, "customer identified", "address", r.RemoteAddr, "agent", r.UserAgent())
		slog.DebugContext(ctx, "forwarding", "to", ordersURL)
		if err := post(ctx, http.DefaultClient, ordersURL+"/orders", o); err != nil {
			http.Error(w, "order not placed", http.StatusBadGateway)
			return
		}
		w.WriteHeader(http.StatusAccepted)
		fmt.Fprintln(w, "order accepted")
	})
	return s.serveHTTP(httpmw.Handler(mux))
}

// streamPrices sends server-sent events for longer than any order takes. That is no slowness.
func streamPrices(w http.ResponseWriter, _ *http.Request) {
	const events = 8
	w.Header().Set("Content-Type", "text/event-stream")
	for range events {
		fmt.Fprintf(w, "data: kettle %d\n\n", unitCents)
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		time.Sleep(2 * slowAfter / events)
	}
}
