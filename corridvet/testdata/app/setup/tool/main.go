// This program serves nothing.
package main

func main() {}
