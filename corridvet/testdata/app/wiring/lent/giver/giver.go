package giver

import (
	"net/http"

	"example.com/app/wiring/lent/user"
)

func Give() {
	user.With(user.Options{Client: &http.Client{}}) // want `no fix, because it leaves this package`
	user.Take(&http.Client{})                       // want `no fix, because it leaves this package`
}
