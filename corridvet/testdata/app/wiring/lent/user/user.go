package user

import (
	"net/http"

	"golang.org/x/net/context/ctxhttp"

	"example.com/app/wiring/lent"
)

func Use() { ctxhttp.Do(nil, lent.Client(), nil) }

func Field() { ctxhttp.Do(nil, lent.New().HTTP, nil) }

func Local() {
	client := lent.Shared
	ctxhttp.Do(nil, client, nil)
}

type Options struct{ Client *http.Client }

func With(o Options) { Take(o.Client) }

func Take(client *http.Client) { ctxhttp.Do(nil, client, nil) }
