package copied

import "net/http"

var Client = &http.Client{Transport: &http.Transport{}} // want `no fix, because the program looks at`
