package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hansard/internal/durable"
)

// ReadRange returns a log's bytes between two offsets, as far as it has them, and its header,
// which has Format 0 if it is lost. Both come from one file, so it needs no lock.
func (a Archive) ReadRange(id LogID, from, to int64) ([]byte, Header, error) {
	reader, err := a.OpenReader(id)
	if err != nil {
		return nil, Header{}, err
	}
	defer reader.Close()
	log := Log{path: a.Path(id)}
	if first, err := reader.frame(0); err == nil {
		if err := log.readHeader(first.lines[0]); err != nil {
			return nil, Header{}, err
		}
	}
	data := make([]byte, max(0, min(to, reader.size)-from))
	_, err = reader.file.ReadAt(data, from)
	return data, log.Header, err
}

// Graft is part of a log that was written elsewhere.
type Graft struct {
	Edition string
	From    int64
	Data    []byte
	// Keep is the committed length of the log here, and Replaces its edition. Within one edition, nothing below Keep changes.
	Keep     int64
	Replaces string
}

// ErrMisfit is a graft that was refused.
var ErrMisfit = errors.New("the remote's copy does not fit")

// Graft extends a log, or puts another edition in its place. The caller holds the lock, and flushes.
func (a Archive) Graft(ctx context.Context, id LogID, g Graft) error {
	here, header, err := a.ReadRange(id, g.From, g.From+int64(len(g.Data)))
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(a.Path(id)), 0o700)
	}
	if err != nil {
		return err
	}
	if g.From == 0 || header.Format == 0 {
		if err := g.checkHeader(ctx); err != nil {
			return err
		}
	}
	if header.Format != 0 && header.Edition != g.Edition {
		if g.From > 0 || g.Keep > 0 && header.Edition != g.Replaces {
			return fmt.Errorf("%w, because the log has just been rewritten; sync again", ErrMisfit)
		}
		return a.substitute(id, g.Data)
	}
	return a.extend(id, g, here)
}

// checkHeader keeps out a log of a newer format, which would stop every later import.
func (g Graft) checkHeader(ctx context.Context) error {
	log, err := ParseLog(LogID{}, "it", g.Data)
	if err == nil && log.Header.Format == 0 {
		log.Expect(log.Size)
		err = log.Replay(ctx, Visitor{})
	}
	if _, newer := errors.AsType[*NewerFormatError](err); newer {
		return fmt.Errorf("%w: %w", ErrMisfit, err)
	} else if err == nil && log.Header.Format != 0 && log.Header.Edition != g.Edition {
		return fmt.Errorf("%w its own header", ErrMisfit)
	}
	return err
}

// substitute goes through the folder that forget clears, so that a crash leaves no copy that a forget would miss.
func (a Archive) substitute(id LogID, data []byte) error {
	path, err := a.draftPath(id)
	if err != nil {
		return err
	} else if err := durable.WriteFile(path, data); err != nil {
		return err
	}
	return os.Rename(path, a.Path(id))
}

// extend takes what differs past the committed length for a torn write, unless this home may have just written it.
func (a Archive) extend(id LogID, g Graft, here []byte) error {
	same := commonPrefix(here, g.Data)
	at, size := g.From+int64(same), int64(0)
	if info, err := os.Stat(a.Path(id)); err == nil {
		size = info.Size()
	}
	if at > size || same < len(here) && (at < g.Keep || id.Writer == a.Writer()) {
		return fmt.Errorf("%w at byte %d", ErrMisfit, at)
	} else if same == len(g.Data) {
		return nil
	}
	file, err := durable.OpenAppender(a.Path(id), at)
	if err != nil {
		return err
	}
	return errors.Join(file.Append(g.Data[same:]), file.Close())
}

// Mend puts a sound copy's bytes in place of a log's, if all that they change is damaged. The caller holds the lock.
func (a Archive) Mend(ctx context.Context, id LogID, edition string, from int64, data []byte) (mended bool, err error) {
	log, err := a.Open(id)
	if err != nil || from+int64(len(data)) > log.Size || log.Header.Format != 0 && log.Header.Edition != edition {
		return false, err
	}
	log.Expect(log.Size)
	if err := log.Replay(ctx, Visitor{}); err != nil {
		return false, err
	}
	whole := slices.Concat(log.data[:from], data, log.data[from+int64(len(data)):])
	sound := int64(0)
	for _, damage := range append(log.Damage, Span{log.Size, log.Size}) {
		if sound < damage.From && !bytes.Equal(whole[sound:damage.From], log.data[sound:damage.From]) {
			return false, nil
		}
		sound = max(sound, damage.To)
	}
	if err := a.substitute(id, whole); err != nil {
		return false, err
	}
	return true, durable.SyncDir(filepath.Dir(a.Path(id)))
}
