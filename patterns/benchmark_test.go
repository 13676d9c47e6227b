package patterns

import (
	"maps"
	"slices"
	"testing"
)

var typical = map[string]string{
	"en": "Search now ranks exact matches first.\n\n## Changes\n- Created `src/search/rank.ts`, which scores each hit.\n" +
		"- Updated `src/search/index.ts` to sort by that score.\n\nAll 84 tests pass and `tsc --noEmit` is clean. " +
		"If you want typo tolerance too, I can add it next.",
	"ja": "完全一致を先頭に並べるようにしました。\n\n- `src/rank.ts` を作成\n- `src/index.ts` を修正\n\nテストは 84 件すべて成功しています。",
	"ko": "정확히 일치하는 결과가 먼저 나옵니다.\n\n- `src/rank.ts` 생성\n- `src/index.ts` 수정\n\n테스트 84개 모두 통과했습니다.",
	"zh": "完全匹配的结果现在排在最前面。\n\n- 新增 `src/rank.ts`\n- 修改 `src/index.ts`\n\n84 个测试全部通过。",
}

// BenchmarkCold includes loading the data files, as each run of the hook does.
func BenchmarkCold(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(typical)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				readMessage(must(openLibrary(embedded)), typical[name], nil).claims()
			}
		})
	}
}

func BenchmarkWarm(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Extract(typical["en"])
	}
}

// BenchmarkSize shows the same bytes a second at both sizes where time is linear.
func BenchmarkSize(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(hostile)) {
		for _, size := range []struct {
			name  string
			bytes int
		}{{"500kB", 500_000}, {"5MB", 5_000_000}} {
			b.Run(name+"/"+size.name, func(b *testing.B) {
				message := hostileMessage(name, size.bytes)
				b.SetBytes(int64(len(message)))
				b.ReportAllocs()
				for b.Loop() {
					Extract(message)
				}
			})
		}
	}
}
