package user

import (
	"golang.org/x/net/context/ctxhttp"

	"example.com/app/wiring/lent"
)

func Use() { ctxhttp.Do(nil, lent.Client(), nil) }
