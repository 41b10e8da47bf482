package cold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

// A folder is a [Store] on a disk. Each call opens it again and none creates it, so calls
// fail if the folder disappears with its volume.
type folder string

func openFolder(u *url.URL) (Store, error) {
	if u.Host != "" && u.Host != "localhost" || u.Path == "" || u.RawQuery != "" {
		return nil, errors.New("give the folder's whole path after three slashes, as in file:///var/lib/boonbane/cold")
	}
	dir := u.Path
	if runtime.GOOS == "windows" {
		dir = strings.TrimPrefix(dir, "/") // before the drive's letter
	}
	dir = filepath.Clean(filepath.FromSlash(dir))
	return folder(dir), os.MkdirAll(dir, 0o700)
}

func (f folder) String() string { return string(f) }

// within runs work in the folder, and waits for it up to [Timeout]. It uses a goroutine
// because a system call on a hung disk cannot be cancelled.
func within[T any](ctx context.Context, f folder, work func(*os.Root) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	var result T
	done := make(chan error, 1)
	go func() {
		root, err := os.OpenRoot(string(f))
		if err == nil {
			result, err = work(root)
			_ = root.Close() // Nothing was written through it.
		}
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, fmt.Errorf("%s: %w", f, ctx.Err())
	}
}

func (f folder) change(ctx context.Context, work func(*os.Root) error) error {
	_, err := within(ctx, f, func(root *os.Root) (struct{}, error) { return struct{}{}, work(root) })
	return err
}

func (f folder) Put(ctx context.Context, name string, data []byte) error {
	return f.change(ctx, func(root *os.Root) error {
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return errors.Join(err, root.Remove(name)) // Otherwise each retry leaves a partial file on a full disk.
		}
		return syncFolders(root, name)
	})
}

// syncFolders calls fsync on each folder above a file, so that its name survives a crash.
// Windows neither needs nor allows that.
func syncFolders(root *os.Root, name string) error {
	for name != "." && runtime.GOOS != "windows" {
		name = path.Dir(name)
		dir, err := root.Open(name)
		if err != nil {
			return err
		}
		if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) Get(ctx context.Context, name string, limit int) ([]byte, error) {
	return within(ctx, f, func(root *os.Root) ([]byte, error) {
		file, err := root.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, ErrMissing
		} else if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(io.LimitReader(file, int64(limit)))
	})
}

func (f folder) Delete(ctx context.Context, name string) error { return f.Erase(ctx, name) }

func (f folder) Erase(ctx context.Context, name string) error {
	return f.change(ctx, func(root *os.Root) error { return root.RemoveAll(name) })
}

func (f folder) List(ctx context.Context, name string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		// There may be millions of subfolders, so they are read a few at a time.
		dir, err := os.Open(filepath.Join(string(f), name))
		if errors.Is(err, fs.ErrNotExist) {
			return
		} else if err == nil {
			defer dir.Close()
		}
		for err == nil {
			var subfolders []fs.DirEntry
			subfolders, err = dir.ReadDir(1000)
			for _, subfolder := range subfolders {
				if subfolder.IsDir() && !f.listFiles(ctx, path.Join(name, subfolder.Name()), yield) {
					return
				}
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(Object{}, err)
		}
	}
}

// listFiles yields the files of one subfolder, and reports whether to continue. It skips
// files that are deleted while it runs.
func (f folder) listFiles(ctx context.Context, name string, yield func(Object, error) bool) bool {
	files, err := within(ctx, f, func(root *os.Root) ([]fs.DirEntry, error) { return fs.ReadDir(root.FS(), name) })
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		yield(Object{}, err)
		return false
	}
	for _, file := range files {
		if info, err := file.Info(); err == nil && !yield(Object{Name: path.Join(name, file.Name()), Written: info.ModTime()}, nil) {
			return false
		}
	}
	return true
}
