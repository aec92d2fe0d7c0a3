package port

import "errors"

// Errors that callers tell apart, beside fs.ErrNotExist.
var (
	ErrNoSpace = errors.New("no space left on the volume")
	ErrLocked  = errors.New("the data folder is in use by another process")
)

// Disk is the process's data folder. The first job makes and locks the folder.
//
// A crash of the host keeps a file's bytes only as far as they were synced,
// and its name only once its folder was synced. Of the rest it may keep any
// part, in whole sectors of 512 bytes. A crash of the process loses nothing
// that a finished job wrote. After a failed sync, the unsynced bytes of that
// file may be gone although they can still be read and a later sync succeeds.
type Disk interface {
	// Submit runs the job's operations in order, stopping at the first error,
	// and then posts the job. Until then the job and its buffers belong to the
	// port. The jobs of one sink run in the order in which they were submitted.
	Submit(job *Job, sink Sink)
}

// Job is a list of operations, and their outcome.
type Job struct {
	Tag any
	Ops []Op

	// Done counts the operations that succeeded.
	Done int
	// Err is the error of Ops[Done], if there is one.
	Err error
}

// Op is one operation. Paths are relative to the data folder, with slashes.
type Op struct {
	Verb   Verb
	Path   string
	Offset int64
	Data   []byte
	// To is the new path, for Rename.
	To string
	// Entries is the result of List.
	Entries []Entry
}

// Verb is what an Op does.
type Verb uint8

// The verbs.
const (
	// Write puts Data at Offset, making the file if need be. One that fails may
	// have written a part.
	Write Verb = iota + 1
	// Read fills Data from Offset, and shortens it at the end of the file.
	Read
	// Sync makes a file's bytes and length durable.
	Sync
	// SyncDir makes the names in a folder durable; "." is the data folder.
	SyncDir
	// MakeDir makes a folder, if it is not there, in one that is.
	MakeDir
	// List sets Entries to a folder's content, sorted by name.
	List
	// Truncate sets a file's length to Offset.
	Truncate
	// Rename moves a file to To, replacing any file there in one step.
	Rename
	// Remove deletes a file or an empty folder.
	Remove
)

// Entry is one name in a folder.
type Entry struct {
	Name string
	Size int64
	Dir  bool
}
