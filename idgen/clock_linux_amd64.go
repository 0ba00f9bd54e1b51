package idgen

import "syscall"

// unixMilli is time.Now().UnixMilli() at half the cost, which is a third of a
// ULID's: time.Now reads the monotonic clock as well. On this platform alone
// Gettimeofday makes no system call.
func unixMilli() int64 {
	var now syscall.Timeval
	_ = syscall.Gettimeofday(&now) // It fails only for a bad pointer.
	return now.Sec*1000 + now.Usec/1000
}
