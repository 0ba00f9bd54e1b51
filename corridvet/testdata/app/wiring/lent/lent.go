package lent

import "net/http"

func Client() *http.Client { return &http.Client{} } // want `no fix, because it leaves this package`

type API struct{ HTTP *http.Client }

func New() API { return API{HTTP: &http.Client{}} } // want `no fix, because it leaves this package`

var Shared = &http.Client{} // want `no fix, because it leaves this package`

var byName = map[string]*http.Client{"a": {}} // want `no fix, because it leaves this package`
