// Package work is the member of a queue that rv work runs. It is not API.
package work
