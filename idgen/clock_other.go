//go:build !linux || !amd64

package idgen

import "time"

func unixMilli() int64 { return time.Now().UnixMilli() }
