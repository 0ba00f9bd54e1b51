package lent

import "net/http"

func Client() *http.Client { return &http.Client{} } // want `no fix, because it is given to a library`
