package agent

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/propertytest"
)

func TestReadingBackwardGivesTheSameLinesWhereverChunksEnd(t *testing.T) {
	lengths := rapid.SampledFrom([]int{0, 1, 7, chunkSize - 2, chunkSize - 1, chunkSize, chunkSize + 1, 2*chunkSize - 1})
	propertytest.Check(t, func(t *rapid.T) {
		want := []string{"first"}[:rapid.IntRange(0, 1).Draw(t, "lead")]
		for i, length := range rapid.SliceOfN(lengths, 2, 6).Draw(t, "lengths") {
			want = append(want, strings.Repeat(string(rune('a'+i)), length))
		}
		text := strings.Join(want, "\n")
		var got []string
		err := eachLineBackward(strings.NewReader(text), int64(len(text)), func(line []byte) bool {
			got = append(got, string(line))
			return true
		})
		if slices.Reverse(got); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %d lines of %d, or other ones: %v", len(got), len(want), err)
		}
	})
}
