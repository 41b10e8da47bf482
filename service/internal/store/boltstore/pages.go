package boltstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// The parts of bbolt's file format that checkFile reads.
const (
	// A page begins with its id (8 bytes), its kind (2), its number of elements (2), and
	// its number of overflow pages (4).
	pageHeaderSize = 16
	branchPage     = 0x01
	leafPage       = 0x02
	freelistPage   = 0x10
	// A branch element holds its key's offset and size (4 bytes each) and a child page's id.
	// A leaf element holds flags, its key's offset and size, and its value's size (4 each).
	elementSize = 16
	holdsBucket = 0x01
	// A bucket's value is its root page's id and a sequence. If the id is 0, the page follows inline.
	bucketHeaderSize = 16
	// Offsets of fields in a meta page.
	rootAt, freelistAt, transactionAt = 32, 48, 64
)

var order = binary.NativeEndian

// errBroken marks a fault in a file's structure, and not an I/O error.
var errBroken = errors.New("its structure is broken")

// checkFile validates the trailer and the structure of every page in use, without writing.
// Pages have no checksums, and bbolt trusts them, even in Tx.Check: a wrong size makes it
// crash, run out of memory or overwrite valid pages.
func checkFile(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	} else if err != nil {
		return err
	}
	// A read-only open reads only the two meta pages, and its lock keeps writers out.
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockTimeout})
	if err != nil {
		if info.Mode().IsRegular() && info.Size() < 2*int64(os.Getpagesize()) && !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%w: it has only %d bytes", errBroken, info.Size())
		}
		return err
	}
	defer db.Close()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	return db.View(func(tx *bolt.Tx) error {
		if info, err := file.Stat(); err != nil {
			return err
		} else if info.Size() < tx.Size() {
			return fmt.Errorf("%w: it is cut short, at %d of %d bytes", errBroken, info.Size(), tx.Size())
		} else if err := checkTrailer(file, info.Size(), tx); err != nil {
			return err
		}
		size := db.Info().PageSize
		return (&pageWalker{file: file, size: size, visited: make([]bool, tx.Size()/int64(size))}).check(uint64(tx.ID()))
	})
}

// A pageWalker checks that each page is either free or in the tree, exactly once.
type pageWalker struct {
	file    *os.File
	size    int
	visited []bool
}

func (p *pageWalker) check(transaction uint64) error {
	meta := make([]byte, 2*p.size)
	if _, err := p.file.ReadAt(meta, 0); err != nil {
		return err
	}
	if order.Uint64(meta[transactionAt:]) != transaction {
		meta = meta[p.size:]
	}
	if err := p.visit(0, 2); err != nil {
		return err
	}
	if err := p.checkTree(order.Uint64(meta[rootAt:])); err != nil {
		return err
	}
	freelist := order.Uint64(meta[freelistAt:])
	if freelist == math.MaxUint64 { // It was written with NoFreelistSync, so every other page is free.
		return nil
	}
	if err := p.checkFreelist(freelist); err != nil {
		return err
	}
	// An unreachable page means that its parent was overwritten, as in a torn copy with no trailer.
	if lost := slices.Index(p.visited, false); lost >= 0 {
		return brokenAt(uint64(lost))
	}
	return nil
}

// visit marks count pages from first, and fails if one is out of range or already marked.
func (p *pageWalker) visit(first, count uint64) error {
	if total := uint64(len(p.visited)); first >= total || count > total-first {
		return brokenAt(first)
	}
	for id := first; id < first+count; id++ {
		if p.visited[id] {
			return brokenAt(id)
		}
		p.visited[id] = true
	}
	return nil
}

// read visits and returns a page, with its overflow pages.
func (p *pageWalker) read(id uint64) ([]byte, error) {
	if err := p.visit(id, 1); err != nil {
		return nil, err
	}
	page, offset := make([]byte, p.size), int64(id)*int64(p.size)
	if _, err := p.file.ReadAt(page, offset); err != nil {
		return nil, err
	}
	more := order.Uint32(page[12:])
	if order.Uint64(page) != id || more > 0 && p.visit(id+1, uint64(more)) != nil {
		return nil, brokenAt(id)
	}
	page = append(page, make([]byte, int(more)*p.size)...)
	_, err := p.file.ReadAt(page[p.size:], offset+int64(p.size))
	return page, err
}

func (p *pageWalker) checkFreelist(id uint64) error {
	page, err := p.read(id)
	if err != nil {
		return err
	}
	count, ids := uint64(order.Uint16(page[10:])), page[pageHeaderSize:]
	if count == math.MaxUint16 { // The real count is then the first element.
		count, ids = order.Uint64(ids), ids[8:]
	}
	if order.Uint16(page[8:]) != freelistPage || count > uint64(len(ids)/8) {
		return brokenAt(id)
	}
	for i := range count {
		if p.visit(order.Uint64(ids[8*i:]), 1) != nil {
			return brokenAt(id)
		}
	}
	return nil
}

func (p *pageWalker) checkTree(id uint64) error {
	page, err := p.read(id)
	if err != nil {
		return err
	}
	return p.checkElements(id, page)
}

// checkElements checks the page id, or an inline bucket within it. bbolt packs keys and
// values right after the elements, so any gap or overlap shows a wrong count or size.
func (p *pageWalker) checkElements(id uint64, page []byte) error {
	kind, count := order.Uint16(page[8:]), uint64(order.Uint16(page[10:]))
	next := pageHeaderSize + count*elementSize
	if kind != leafPage && kind != branchPage || next > uint64(len(page)) {
		return brokenAt(id)
	}
	if count == 0 && len(bytes.TrimLeft(page[pageHeaderSize:], "\x00")) > 0 {
		return brokenAt(id)
	}
	for at := uint64(pageHeaderSize); at < pageHeaderSize+count*elementSize; at += elementSize {
		word := func(i uint64) uint64 { return uint64(order.Uint32(page[at+4*i:])) }
		offset, keySize, valueSize := word(1), word(2), word(3)
		if kind == branchPage {
			offset, keySize, valueSize = word(0), word(1), 0
		}
		if at+offset != next || next+keySize+valueSize > uint64(len(page)) {
			return brokenAt(id)
		}
		next += keySize + valueSize

		var err error
		if kind == branchPage {
			err = p.checkTree(order.Uint64(page[at+8:]))
		} else if word(0)&holdsBucket != 0 {
			err = p.checkBucket(id, page[next-valueSize:next])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pageWalker) checkBucket(within uint64, value []byte) error {
	if len(value) == bucketHeaderSize {
		return p.checkTree(order.Uint64(value))
	}
	if len(value) < bucketHeaderSize+pageHeaderSize || order.Uint64(value) != 0 {
		return brokenAt(within)
	}
	page := value[bucketHeaderSize:]
	if order.Uint16(page[8:]) != leafPage {
		return brokenAt(within)
	}
	return p.checkElements(within, page)
}

func brokenAt(page uint64) error { return fmt.Errorf("%w at page %d", errBroken, page) }
