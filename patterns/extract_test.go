package patterns

import "testing"

func TestExtractFindsAClaimInEachLanguage(t *testing.T) {
	for _, message := range []string{"All tests pass.", "테스트가 모두 통과했습니다.", "テストはすべて通りました。", "测试全部通过。"} {
		if claims := Extract(message); len(claims) != 1 || claims[0].Type != TestsPass || claims[0].Quote != message {
			t.Errorf("Extract(%q) = %+v", message, claims)
		}
	}
}
