package manifest

import (
	"maps"
	"slices"
)

// Insert adds shell text to the commands of a shell text, and leaves the rest as it was written. For
// each command's arguments, add returns the text to put after some of them, by their index.
func Insert(text string, add func(args []string) map[int]string) string {
	file, err := parse(text)
	if err != nil {
		return text
	}
	added, commands := map[uint]string{}, Commands(text)
	for i, call := range calls(file) {
		for after, words := range add(commands[i]) {
			added[call.Args[after].End().Offset()] = words
		}
	}
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(added))) {
		text = text[:at] + " " + added[at] + text[at:]
	}
	return text
}
