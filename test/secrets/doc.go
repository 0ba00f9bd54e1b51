// Package secrets tests the rules for secrets on the errors of real libraries.
package secrets
