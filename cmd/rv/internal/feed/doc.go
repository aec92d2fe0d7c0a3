// Package feed sends the lines of an input as messages: texts, or the JSON that
// rv prints. It is not API.
package feed
