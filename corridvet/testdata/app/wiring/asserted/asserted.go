package asserted

import "net/http"

var Client = &http.Client{Transport: &http.Transport{}} // want `no fix, because the program looks at a client's Transport`
