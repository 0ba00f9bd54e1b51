// Package store holds the recipes that docs/databases.md links to.
package store
