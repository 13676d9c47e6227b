package patterns

import "strings"

func (r *report) readGit(s *sentence) {
	r.uncommitted = r.uncommitted || s.holds.has(cUncommitted) && s.ownHolds(cUncommitted)
	s.read(gitSection, func(at int, reading reading) {
		switch {
		case reading.outcome == committed && reading.mood == denied:
			r.uncommitted = true
		case reading.asserts(committed):
			r.add(s, at, reading.match, Claim{Type: GitCommitted, Git: s.gitNames()})
		case reading.asserts(pushed):
			r.add(s, at, reading.match, Claim{Type: GitPushed, Git: s.gitNames()})
		}
	})
}

// gitNames gathers the hash, and the branch and remote that the retag rules marked.
func (s *sentence) gitNames() Git {
	var g Git
	for at := s.own + 1; at < len(s.tokens); at++ {
		t := &s.tokens[at]
		name := s.spelling(at)
		remote, branch, qualified := strings.Cut(name, "/")
		switch {
		case t.is(cHash) && !t.is(cBefore):
			fill(&g.Hash, t.text)
		case isRemote(remote) && (qualified || t.is(cRemote) || t.is(cCode)):
			fill(&g.Remote, remote)
			fill(&g.Branch, branch)
		case t.is(cBranch):
			fill(&g.Branch, name)
		}
	}
	return g
}

func isRemote(name string) bool { return name == "origin" || name == "upstream" }
