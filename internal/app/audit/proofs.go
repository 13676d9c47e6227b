package audit

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

const (
	proofsKept     = 200
	maxEvidence    = 1 << 20
	maxVerdictSize = 64 << 10
	evidenceFolder = "evidence"
	nameTime       = "20060102T150405.000Z"
)

var ownName = words.Pattern(`^\d{8}T\d{6}\.\d{3}Z-[a-z2-7]{8}\.txt$`)

// Proof is a saved verdict.
type Proof struct {
	At          time.Time `json:"at"`
	Claim       string    `json:"claim"`
	Discrepancy string    `json:"discrepancy"`
	Evidence    string    `json:"evidence"`
}

func (p Proof) String() string {
	return fmt.Sprintf("%s  \"%s\"\n    %s\n    %s\n", p.At.Local().Format(time.DateTime), p.Claim, p.Discrepancy, p.Evidence)
}

// store is a folder of proofs. Nothing in it can lead outside root.
type store struct{ root, folder string }

func (a *Auditor) projectStore() store { return store{a.root, a.config.VerdictDir} }

func (a *Auditor) homeStore() (store, error) {
	home, err := statefile.Path()
	return store{home, path.Join("proofs", statefile.Name(a.root))}, err
}

// Save stores a finding with the output that it rests on, and sets its Evidence.
// It goes under ~/.nuhuh if the project cannot, or with untouched may not, be written to.
func (a *Auditor) Save(f *Finding, untouched bool) error {
	if !untouched && a.projectStore().save(f) == nil {
		return nil
	}
	home, err := a.homeStore()
	if err == nil {
		err = os.MkdirAll(home.root, 0o700)
	}
	if err == nil {
		err = home.save(f)
	}
	if err != nil {
		f.Evidence = ""
		return fmt.Errorf("the proof was not saved (%w); make %s or ~/.nuhuh writable", err, a.config.VerdictDir)
	}
	return nil
}

func (s store) save(f *Finding) error {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return err
	}
	defer root.Close()
	_, missing := root.Stat(s.folder)
	if err := root.MkdirAll(path.Join(s.folder, evidenceFolder), 0o700); err != nil {
		return err
	}
	// A folder that the user chose and already had may hold files that git should see.
	ignore := path.Join(s.folder, ".gitignore")
	if _, err := root.Lstat(ignore); err != nil && (missing != nil || strings.HasSuffix(s.folder, defaultProofsDir)) {
		if err := root.WriteFile(ignore, []byte("*\n"), 0o600); err != nil {
			return err
		}
	}

	name := time.Now().UTC().Format(nameTime) + "-" + strings.ToLower(rand.Text()[:8]) + ".txt"
	evidence := path.Join(s.folder, evidenceFolder, name)
	f.Evidence = redact.Plain(filepath.Join(s.root, filepath.FromSlash(evidence)))
	if err := root.WriteFile(evidence, []byte(strings.ToValidUTF8(f.output[max(0, len(f.output)-maxEvidence):], "")), 0o600); err != nil {
		return err
	}
	if err := root.WriteFile(path.Join(s.folder, name), []byte(f.String()), 0o600); err != nil {
		return err
	}

	entries, _ := fs.ReadDir(root.FS(), s.folder) // Sorted by name, so oldest first.
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !ownName().MatchString(entry.Name()) })
	for _, old := range entries[:max(0, len(entries)-proofsKept)] {
		root.Remove(path.Join(s.folder, old.Name()))                 //nolint:errcheck // Another gate may be pruning too.
		root.Remove(path.Join(s.folder, evidenceFolder, old.Name())) //nolint:errcheck // As above.
	}
	return nil
}

// Proofs returns the project's latest proofs, newest first, done-prover's own among them.
func (a *Auditor) Proofs(limit int) ([]Proof, error) {
	stores := []store{a.projectStore()}
	if home, err := a.homeStore(); err == nil {
		stores = append(stores, home)
	}
	proofs := []Proof{}
	for _, s := range stores {
		found, err := s.list()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot read the proofs (%w); make %s a readable folder inside %s", err, s.folder, s.root)
		}
		proofs = append(proofs, found...)
	}
	slices.SortStableFunc(proofs, func(a, b Proof) int { return b.At.Compare(a.At) })
	return proofs[:min(limit, len(proofs))], nil
}

func (s store) list() ([]Proof, error) {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), s.folder)
	redactor := redact.New()
	var proofs []Proof
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		proof, isProof := readProof(root, path.Join(s.folder, entry.Name()), redactor)
		stamp, _, _ := strings.Cut(entry.Name(), "-")
		if proof.At, err = time.Parse(nameTime, stamp); err != nil {
			proof.At = info.ModTime().UTC()
		}
		if isProof {
			proofs = append(proofs, proof)
		}
	}
	return proofs, err
}

func readProof(root *os.Root, name string, redactor redact.Redactor) (Proof, bool) {
	file, err := root.Open(name)
	if err != nil {
		return Proof{}, false
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxVerdictSize)) // What is cut short has no claim.
	_, verdict, _ := strings.Cut(string(textfile.Decode(data)), verdictHeading)
	after := func(label string) string {
		_, rest, _ := strings.Cut(verdict, "\n"+label)
		line, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
		return line
	}
	claim := strings.TrimSuffix(strings.TrimPrefix(after(claimLabel), `"`), `"`)
	return Proof{
		Claim:       redactor.Line(claim, maxLine),
		Discrepancy: redactor.Line(after(discrepancyLabel), 2*maxLine),
		Evidence:    redact.Plain(after(evidenceLabel)),
	}, claim != ""
}
