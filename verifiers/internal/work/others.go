package work

import "slices"

// Others lists the files that other sessions wrote while this one was at work. Both lists are sorted.
type Others struct {
	// Alone are those that this session never wrote, and Last those that it has not written since.
	Alone, Last []string
}

// Without returns the names that a sorted list lacks.
func Without(names, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}

// Theirs returns the changes that only other sessions made.
func (s *Snapshot) Theirs() []string { return Without(s.Changed, Without(s.Changed, s.Others().Alone)) }

// Ours returns those of the uncommitted files that are this session's to commit.
// A file that the work did commit is not, once another session has gone on with it.
func (s *Snapshot) Ours(uncommitted []string) []string {
	if len(uncommitted) == 0 {
		return nil
	}
	others := s.Others()
	return slices.DeleteFunc(Without(uncommitted, others.Alone), func(name string) bool {
		_, committed := s.committed[name]
		return committed && slices.Contains(others.Last, name)
	})
}
