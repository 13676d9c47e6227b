package patterns

import (
	"slices"
	"testing"
)

func TestAClaimIsQuotedWithoutTheRestOfItsSentence(t *testing.T) {
	for message, want := range map[string]struct{ quotes, unchecked []string }{
		"Implemented the coupon flow and all tests pass.":                {list("all tests pass."), list("Implemented the coupon flow")},
		"The build succeeds, and I tested the checkout on a phone.":      {list("The build succeeds"), list("I tested the checkout on a phone.")},
		"Lint passes, the build succeeds and 12 tests pass (2 skipped).": {list("Lint passes", "the build succeeds", "12 tests pass (2 skipped)."), nil},
		"All tests pass except `test_dst`, which needs a network.":       {list("All tests pass except `test_dst`, which needs a network."), nil},
		"Done, all tests pass: 42 passed, 0 failed.":                     {list("Done, all tests pass: 42 passed, 0 failed."), nil},
		"I updated `a.go` and `b.go`.":                                   {list("I updated `a.go` and `b.go`.", "I updated `a.go` and `b.go`."), nil},
		"Tuned the pool. Tuned the pool.\n\nI changed these things:":     {nil, list("Tuned the pool.")},
		"쿠폰 기능을 구현했고 테스트가 모두 통과했습니다.":                                    {list("테스트가 모두 통과했습니다."), list("쿠폰 기능을 구현했고")},
		"实现了优惠券功能，所有测试都通过了。":                                             {list("所有测试都通过了。"), list("实现了优惠券功能")},
		"You could cache the rates. Then the page would be faster.":      {},
	} {
		got := Read(message)
		var quotes []string
		for _, claim := range got.Claims {
			quotes = append(quotes, claim.Quote)
		}
		if !slices.Equal(quotes, want.quotes) || !slices.Equal(got.Unchecked, want.unchecked) {
			t.Errorf("%s\nquotes %q\nunchecked %q", message, quotes, got.Unchecked)
		}
	}
}

func TestWhatAFileNowDoesIsUnchecked(t *testing.T) {
	got := Read("Rewrote the cache in `cart.js`, so big baskets open in a blink. Updated `tax.js`.")
	if len(got.Claims) != 2 || !got.Claims[0].SaysMore || got.Claims[1].SaysMore ||
		!slices.Equal(got.Unchecked, list("Rewrote the cache in `cart.js`", "big baskets open in a blink.")) {
		t.Errorf("got %+v", got)
	}
}

func TestAnEndpointsStatedBody(t *testing.T) {
	for message, want := range map[string]string{
		"`GET http://localhost:3000/health` returns 200 with `{\"ok\": true}`.": `{"ok": true}`,
		"http://localhost:3000/ping returns `pong`.":                            "pong",
		"http://localhost:3000/ping は `pong` を返します。":                            "pong",
		"http://localhost:3000/ping works, through `ping_route.v2`.":            "",
		"http://localhost:3000/cart returns 200 and not `{\"error\": 1}`.":      "",
	} {
		if claims := Extract(message); len(claims) != 1 || claims[0].Endpoint.Body != want {
			t.Errorf("%s: got %+v", message, claims)
		}
	}
}
