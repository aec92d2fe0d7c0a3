// Package purity holds the test that keeps goroutines and waiting out of actors/
// and proto/, which the linter cannot see. It is not API.
package purity
