package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// standardStream is the file name that means standard input or output.
const standardStream = "-"

// openInput opens a file whose reads fail once ctx ends. size is -1 if it is not known.
func openInput(ctx context.Context, name string) (in io.ReadCloser, size int64, err error) {
	file := os.Stdin
	if name != standardStream {
		if file, err = os.Open(name); err != nil {
			return nil, 0, err
		}
	}
	switch info, err := file.Stat(); {
	case err != nil:
		return nil, 0, errors.Join(err, file.Close())
	case info.IsDir():
		return nil, 0, errors.Join(fmt.Errorf("%s is a folder, not a file", name), file.Close())
	case info.Mode().IsRegular() && info.Size() > 0:
		size = info.Size()
	default:
		size = -1
	}

	// A read of standard input cannot be interrupted, so the caller reads a pipe that Ctrl-C closes.
	in, out := io.Pipe()
	context.AfterFunc(ctx, func() { out.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer file.Close()
		_, err := io.Copy(out, file)
		out.CloseWithError(err)
	}()
	return in, size, nil
}

// ownerOnly is the mode of a new export or backup, since both hold secrets.
const ownerOnly fs.FileMode = 0o600

// An output is where a command writes its result. A regular file is replaced atomically: the
// data goes to a temporary file, which commit renames.
type output struct {
	*os.File
	// target and mode are those of the finished file. target is empty for a stream or device.
	target string
	mode   fs.FileMode
}

// createOutput opens an output. The caller must call discard, also after commit.
func createOutput(name string) (*output, error) {
	if name == standardStream {
		return &output{File: os.Stdout}, nil
	}
	out := &output{target: name, mode: ownerOnly}
	switch info, err := os.Stat(name); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		out.mode = info.Mode().Perm()
		if out.target, err = filepath.EvalSymlinks(name); err != nil {
			return nil, err
		}
	default: // A device or a pipe must be written to, not replaced.
		device, err := os.OpenFile(name, os.O_WRONLY, 0)
		return &output{File: device}, err
	}
	var err error
	if out.File, err = os.CreateTemp(filepath.Dir(out.target), ".boonbane-*.partial"); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	return out, nil
}

func (o *output) isTemporary() bool { return o.target != "" }

// commit closes the output, and moves a temporary file into place.
func (o *output) commit() error {
	if !o.isTemporary() {
		return o.Close()
	}
	if err := errors.Join(o.Chmod(o.mode), o.Sync(), o.Close()); err != nil {
		return err
	}
	if err := os.Rename(o.Name(), o.target); err != nil {
		return err
	}
	// Syncing the folder makes the rename durable. Windows and some file systems cannot do it.
	if folder, err := os.Open(filepath.Dir(o.target)); err == nil {
		_ = errors.Join(folder.Sync(), folder.Close())
	}
	return nil
}

// discard closes the output, and removes a temporary file that was not committed.
func (o *output) discard() {
	_ = o.Close()
	if o.isTemporary() {
		_ = os.Remove(o.Name())
	}
}
