package whose

import (
	"context"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// fileClockLag is how far the time on a file may be behind the clock.
const fileClockLag = 20 * time.Millisecond

// Others finds the files that other sessions have written since a moment.
func Others(ctx context.Context, tree *work.Snapshot, session activity.Session, since time.Time) (others work.Others) {
	files, theirs, ours := fileNames{tree, resolver{}}, lastWrites{}, lastWrites{}
	for other := range session.Others(ctx, tree.Root, since) {
		for act := range timed(other, since) {
			theirs.note(act.ended, files.written(act.effects))
			theirs.note(act.ended, files.changedDuring(act))
		}
	}
	if len(theirs) == 0 {
		return others
	}
	for act := range timed(session, time.Time{}) {
		ours.note(act.ended, files.written(act.effects))
		ours.note(act.ended, files.of(act.byGit))
		// Where a command of theirs ended sooner after the write, this session only read the file.
		ours.note(act.ended, lists.Filter(files.changedDuring(act), func(name string) bool {
			return theirs[name].Before(tree.Modified(name)) || theirs[name].After(act.ended)
		}))
	}
	for name, at := range theirs {
		own, shared := ours[name]
		if !shared {
			others.Alone = append(others.Alone, name)
		}
		if at.After(own) {
			others.Last = append(others.Last, name)
		}
	}
	slices.Sort(others.Alone)
	slices.Sort(others.Last)
	return others
}

// lastWrites has the time of the last act that wrote each file.
type lastWrites map[string]time.Time

func (w lastWrites) note(at time.Time, names []string) {
	for _, name := range names {
		w[name] = laterOf(w[name], at)
	}
}

// timedAct is one act, which ran after the act before it and no later than its own record.
type timedAct struct {
	effects
	began, ended time.Time
}

// timed yields a session's acts since a moment, newest first.
func timed(session activity.Session, since time.Time) iter.Seq[timedAct] {
	return func(yield func(timedAct) bool) {
		var newer timedAct
		for act := range session.Acts() {
			if newer.began = act.At; !yield(newer) || act.At.Before(since) {
				return
			}
			newer = timedAct{ended: act.At}
			newer.add(act)
		}
		yield(newer)
	}
}

// fileNames turns what commands say into the names of a tree's files.
type fileNames struct {
	tree  *work.Snapshot
	links resolver
}

func (f fileNames) of(paths []string) (names []string) {
	for _, path := range paths {
		if name, inside := f.tree.Relative(f.links.of(path)); inside {
			names = append(names, name)
		}
	}
	return names
}

// written lists the files that were surely written, with those that left a folder and the places that they went to.
func (f fileNames) written(did effects) []string {
	paths := slices.Clone(did.wrote)
	for _, m := range did.moves {
		for _, from := range f.of([]string{m.from}) {
			for _, name := range work.Under(f.tree.Changed, from) {
				if f.tree.Exists(name) {
					continue
				}
				paths = append(paths, f.tree.Absolute(name))
				if rest := strings.TrimPrefix(name, from); m.to != "" {
					paths = append(paths, filepath.Join(m.to, rest), filepath.Join(m.to, filepath.Base(m.from), rest))
				}
			}
		}
	}
	return f.of(paths)
}

// changedDuring lists the files that a program may have written, and whose times say that it did.
func (f fileNames) changedDuring(act timedAct) []string {
	return lists.Filter(f.of(act.mayHave), func(name string) bool {
		if _, isChanged := slices.BinarySearch(f.tree.Changed, name); !isChanged {
			return false
		}
		at := f.tree.Modified(name)
		return !at.Before(act.began.Add(-fileClockLag)) && !at.After(act.ended)
	})
}
