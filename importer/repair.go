package importer

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hansard/archive"
	"hansard/internal/durable"
)

// Repair mends what it can of the damage in a verdict, and returns the verdict that follows. reimport must
// import every source. What no source has any more is accepted as lost, and is a note from then on.
func (im *Importer) Repair(ctx context.Context, before Verdict, reimport func() error) (after Verdict, err error) {
	var hurt []archive.LogID
	rebuild := len(before.Damage) == 0
	for _, finding := range slices.Concat(before.Damage, before.Notes) {
		if rebuild = rebuild || finding.Part == PartCatalog || finding.Part == PartIndex; finding.loss {
			hurt = append(hurt, finding.log)
		}
	}
	if err := im.Locked(ctx, func() error { return im.rederive(ctx, before, hurt, rebuild) }); err != nil {
		return after, err
	}
	if err := reimport(); err != nil {
		return after, err
	}
	err = im.Locked(ctx, func() (err error) {
		if after, err = im.verifyLocked(ctx, nil); err != nil {
			return err
		}
		if changed, err := im.acceptLosses(before, after); err != nil || !changed {
			return err
		}
		after, err = im.verifyLocked(ctx, nil)
		return err
	})
	return after, err
}

// rederive keeps a sound catalog while logs are damaged, since it alone may know how long a log was.
func (im *Importer) rederive(ctx context.Context, before Verdict, hurt []archive.LogID, rebuild bool) (err error) {
	if slices.ContainsFunc(before.Damage, func(f Finding) bool { return f.Problem == problemForbidden }) {
		_, err = im.ApplyTombstonesLocked(ctx)
	} else if rebuild {
		err = im.RebuildLocked(ctx, RebuildOptions{})
	}
	if err == nil {
		err = im.CatchUpLocked(ctx, hurt...)
	}
	if err != nil {
		return err
	}
	return im.changeLocked(ctx, func(b *batch) error {
		b.disprove()
		for _, id := range hurt {
			b.update.Distrust(b.logs[id].Row)
		}
		return nil
	})
}

// lostPath holds each log's problem as the last repair left it. Any other problem is new damage.
func (im *Importer) lostPath() string { return filepath.Join(im.Archive.Home, "lost.json") }

func (im *Importer) acceptedLosses() map[archive.LogID]string {
	var stored map[string]string
	data, _ := os.ReadFile(im.lostPath())
	_ = json.Unmarshal(data, &stored) // without the file, the losses count as damage until the next repair
	accepted := map[archive.LogID]string{}
	for name, problem := range stored {
		var id archive.LogID
		if id.Writer, id.Name, _ = strings.Cut(name, "/"); id.Valid() {
			accepted[id] = problem
		}
	}
	return accepted
}

func (im *Importer) acceptLosses(before, after Verdict) (changed bool, err error) {
	known, stored := im.acceptedLosses(), map[string]string{}
	for _, finding := range after.Notes {
		if finding.loss {
			stored[finding.log.String()] = known[finding.log]
		}
	}
	// Once the catalog has let go of another writer's log, nothing else would tell that it was there.
	stillMissing := slices.DeleteFunc(slices.Clone(before.Damage), func(f Finding) bool {
		_, err := os.Stat(f.Path)
		return err == nil
	})
	for _, finding := range slices.Concat(stillMissing, after.Damage) {
		if finding.loss {
			stored[finding.log.String()], changed = finding.Problem, true
		}
	}
	if !changed && len(stored) == len(known) {
		return false, nil
	}
	data, _ := json.MarshalIndent(stored, "", "  ") // plain strings
	return changed, durable.WriteFile(im.lostPath(), append(data, '\n'))
}
