// Package config turns a daemon's flags, RVD_ variables and YAML file into its
// settings. It is not API, though the names of the settings are.
//
// One table gives each setting all three spellings and its line of help. Every
// source yields text, which the same function reads, so they cannot disagree.
package config
