// Package role is what rv member does with a group's actions: it prints them,
// and runs a command while it is active. It is not API.
package role
