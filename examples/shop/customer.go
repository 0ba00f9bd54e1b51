package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"
)

// A visit is what a customer, who knows nothing of corrid, saw of one request.
// It is the truth that corrid's reading of the logs can be checked against.
type visit struct {
	// Order is zero for a customer who only watches the prices.
	Order  order   `json:"order,omitzero"`
	ID     string  `json:"id"`
	Status int     `json:"status"`
	TookMS float64 `json:"took_ms"`
	// Mail is the one that came later: a receipt, word that the payment failed, or none.
	Mail string `json:"mail,omitempty"`
}

// send sends the visit's request to the shop, and notes the answer.
func (v *visit) send(ctx context.Context, s *shop) error {
	method, path, body := http.MethodPost, "/orders", v.Order.encode()
	if v.Order == (order{}) {
		method, path, body = http.MethodGet, "/prices", nil
	}
	request, err := http.NewRequestWithContext(ctx, method, s.gatewayURL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	start := time.Now()
	response, err := (&http.Client{Transport: s.pool}).Do(request) //corrid:ignore a customer has no ID
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	v.ID, v.Status, v.TookMS = response.Header.Get("Correlation-Id"), response.StatusCode, time.Since(start).Seconds()*1000
	return err
}
