package durable

import (
	"errors"
	"os"
)

// Fault lets a test fail a write. If set, it is called before each step that needs disk space
// or a flush, from any goroutine, and its error is returned in place of that step's.
var Fault func(path string) error

// Check consults Fault for a write that a library is about to make.
func Check(path string) error {
	if Fault == nil {
		return nil
	}
	return Fault(path)
}

// Appender adds to a file. Flush makes what it wrote durable.
type Appender struct {
	file   *os.File
	length int64
}

// OpenAppender creates the file if need be, and cuts or pads it to length.
func OpenAppender(path string, length int64) (*Appender, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Size() != length {
		err = file.Truncate(length)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Appender{file: file, length: length}, nil
}

func (a *Appender) Append(data []byte) error {
	// A full disk takes part of a write, so a simulated one does too.
	fault := Check(a.file.Name())
	if fault != nil {
		data = data[:len(data)/2]
	}
	written, err := a.file.WriteAt(data, a.length)
	a.length += int64(written)
	return errors.Join(fault, err)
}

func (a *Appender) Close() error { return a.file.Close() }
