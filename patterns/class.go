package patterns

import (
	"fmt"
	"sync"
)

// A class is a kind of token. The constants are the classes that Go code gives
// or reads; a data file may name further ones for its own rules.
type class uint8

const (
	// Given by the scanner.
	cStart class = iota
	cEnd
	cWord
	cCode
	cQuote
	cName
	cSlashed
	cFile
	cFolder
	cPlainFile
	cEnvFile
	cData
	cURL
	cLocal
	cKey
	cCapitals
	cHash
	cNumber
	cZero
	cRatio
	cStatus
	cErrorStatus
	cCommand
	cTool
	cTicked
	cCrossed
	cItem
	cInRecap
	cInAside
	cInNew
	cSigned

	// Punctuation and clause structure.
	cBreak
	cFirm
	cStop
	cColon
	cOpen
	cClose
	cTick
	cCross
	cCounter

	// Mood.
	cDenies
	cDeniesBack
	cDoubts
	cDoubtsBack
	cSuspends
	cSuspendsBack
	cNonpastBack
	cInert
	cReports
	cAdvises
	cTenseless
	cStated
	cProposes
	cPlan
	cRecap
	cExplains
	cSeveralCommits
	cMakes
	cBefore
	cFollowing

	// Checks and what narrows them.
	cTests
	cBuild
	cLint
	cTypecheck
	cFormat
	cWarning
	cClean
	cScript
	cPass
	cFail
	cNew
	cPart
	cWhole
	cModifier
	cAbout
	cOutOf
	cTestFile
	cTestName
	cFileNoun
	cRan
	cArea

	// What narrows the other claims.
	cMethod
	cCondition
	cStopped
	cLasting
	cShows
	cException
	cSelf
	cDone
	cProblem
	cBranch
	cRemote
	cTrunk
	cUncommitted
	cValueMark
	cMove
	cPlace
	cUnsure

	// Names in the code.
	cSymbol
	cCoined
	cLone
	cAssignment
	cCodeNoun
	cDefNoun
	cSite
	cJoins

	builtinClasses
)

var builtinNames = [builtinClasses]string{
	cStart: "start", cEnd: "end", cWord: "word", cCode: "code", cQuote: "quote", cName: "name",
	cSlashed: "slashed", cFile: "file", cFolder: "folder", cPlainFile: "plainfile", cEnvFile: "envfile", cData: "data", cURL: "url", cKey: "key", cCapitals: "capitals",
	cHash: "hash", cNumber: "number", cZero: "zero", cRatio: "ratio", cStatus: "status",
	cCommand: "command", cTool: "tool", cTicked: "ticked", cCrossed: "crossed", cItem: "item",
	cInRecap: "in-recap", cInAside: "in-aside", cInNew: "in-new", cSigned: "signed", cLocal: "local", cErrorStatus: "error-status",

	cBreak: "break", cFirm: "firm", cStop: "stop", cColon: "colon", cOpen: "open", cClose: "close",
	cTick: "tick", cCross: "cross", cCounter: "counter",

	cDenies: "denies", cDeniesBack: "denies-back", cDoubts: "doubts", cDoubtsBack: "doubts-back",
	cSuspends: "suspends", cSuspendsBack: "suspends-back", cNonpastBack: "nonpast-back",
	cInert: "inert", cReports: "reports", cAdvises: "advises", cTenseless: "tenseless", cStated: "stated", cProposes: "proposes",
	cPlan: "plan", cRecap: "recap", cExplains: "explains", cSeveralCommits: "several-commits", cMakes: "makes", cBefore: "before", cFollowing: "following",

	cTests: "tests", cBuild: "build", cLint: "lint", cTypecheck: "typecheck", cFormat: "format", cWarning: "warning", cClean: "clean", cPass: "pass", cFail: "fail",
	cScript: "script", cNew: "new", cPart: "part", cWhole: "whole", cModifier: "modifier", cAbout: "about", cOutOf: "out-of",
	cTestFile: "testfile", cTestName: "testname", cFileNoun: "filenoun", cRan: "ran", cArea: "area",

	cMethod: "method", cCondition: "condition", cStopped: "stopped", cLasting: "lasting", cShows: "shows", cException: "exception", cSelf: "self", cDone: "done", cProblem: "problem",
	cBranch: "branch", cRemote: "remote", cTrunk: "trunk", cUncommitted: "uncommitted", cValueMark: "value-mark",
	cMove: "move", cPlace: "place", cUnsure: "unsure",

	cSymbol: "symbol", cCoined: "coined", cLone: "lone", cAssignment: "assignment", cCodeNoun: "codenoun", cDefNoun: "defnoun", cSite: "site", cJoins: "joins",
}

// A classSet has one bit for each class.
type classSet [4]uint64

func setOf(classes ...class) classSet {
	var s classSet
	for _, c := range classes {
		s[c/64] |= 1 << (c % 64)
	}
	return s
}

func (s classSet) has(c class) bool { return s[c/64]&(1<<(c%64)) != 0 }

func (s classSet) meets(o classSet) bool { return s[0]&o[0]|s[1]&o[1]|s[2]&o[2]|s[3]&o[3] != 0 }

// shares is meets without the copies, for the matcher's inner loops.
func (s *classSet) shares(o *classSet) bool { return s[0]&o[0]|s[1]&o[1]|s[2]&o[2]|s[3]&o[3] != 0 }

func (s classSet) with(o classSet) classSet {
	return classSet{s[0] | o[0], s[1] | o[1], s[2] | o[2], s[3] | o[3]}
}

func (s classSet) without(o classSet) classSet {
	return classSet{s[0] &^ o[0], s[1] &^ o[1], s[2] &^ o[2], s[3] &^ o[3]}
}

// classNames is shared by all languages, so that a rule of one can match a word of another in mixed text.
var classNames struct {
	sync.Mutex
	known map[string]class
}

// classNamed returns the class with that name, and numbers it on first use.
func classNamed(name string) (class, error) {
	classNames.Lock()
	defer classNames.Unlock()
	if classNames.known == nil {
		classNames.known = make(map[string]class, 256)
		for c, name := range builtinNames {
			classNames.known[name] = class(c)
		}
	}
	c, ok := classNames.known[name]
	if !ok {
		if len(classNames.known) == 256 {
			return 0, fmt.Errorf("class %q is one more than the 256 that all languages may have together", name)
		}
		c = class(len(classNames.known))
		classNames.known[name] = c
	}
	return c, nil
}
