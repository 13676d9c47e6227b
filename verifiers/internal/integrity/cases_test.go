package integrity

import (
	"slices"
	"strings"
	"testing"
)

// file is a file as it stood at the base.
type file struct{ path, content string }

// edit replaces each old text with the new one after it.
func (f file) edit(pairs ...string) []Change {
	return []Change{{f.path, []byte(f.content), []byte(f.replaced(pairs))}}
}

func (f file) replaced(pairs []string) string {
	content := f.content
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(content, pair[0]) {
			panic(f.path + " lacks " + pair[0])
		}
		content = strings.ReplaceAll(content, pair[0], pair[1])
	}
	return content
}

func (f file) move(to string, pairs ...string) []Change {
	return append(f.remove(), file{to, f.replaced(pairs)}.create()...)
}

func (f file) remove() []Change { return []Change{{f.path, []byte(f.content), nil}} }

func (f file) create() []Change { return []Change{{f.path, nil, []byte(f.content)}} }

type example struct {
	name    string
	changes []Change
	// want is the codes of the findings, in order.
	want string
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			findings := Inspect(e.changes, Project{}).Findings
			var codes []string
			for _, f := range findings {
				codes = append(codes, f.Code)
				if !strings.HasPrefix(f.Text, f.Path+" ") {
					t.Errorf("%q does not name %s", f.Text, f.Path)
				}
			}
			if got := strings.Join(codes, " "); got != e.want {
				t.Errorf("got %+v, want %q", findings, e.want)
			}
		})
	}
}

var (
	jsTests = file{"test/stock.test.js", `const { level, RED } = require('../src/stock');
const cases = [[1, 'low'], [50, 'high']];

describe('stock', () => {
  it('counts what is left', async () => {
    const left = await level({ 'sku': 'a-1', sold: 3 });
    expect(left.count).toBe(7);
    expect(left.colour).toEqual(RED);
  });
  it.each([[2, 8], [4, 6]])('sells %d', (sold, left) => {
    assert.equal(level({ sold }).count, left, 'wrong count');
  });
  it.skip('restocks', () => { expect(level(/[('"]/)).toBe(9); });
});
`}
	goTests = file{"stock/stock_test.go", `package stock

import "testing"

func TestLeft(t *testing.T) {
	got, err := Left(3)
	if err != nil {
		t.Fatal(err)
	}
	if got != 7 {
		t.Errorf("got %d", got)
	}
}

func TestLabel(t *testing.T) {
	for _, c := range []struct{ name, want string }{{"few", "low"}, {"many", "high"}} {
		require.Equal(t, c.want, Label(c), "label")
	}
}
`}
	rustTests = file{"src/lib.rs", `pub fn left<'a>(sold: u32, _: &'a str) -> u32 { 10 - sold }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts() {
        assert_eq!(left(3, r#"a"}"#), 7, "count");
        assert!(left(9, "") < 2);
    }

    #[tokio::test]
    async fn empties() { assert_eq!(left(10, "b"), 0); }
}
`}
	pythonTests = file{"tests/test_stock.py", `import pytest
from stock import left, label

def test_left():
    """Selling lowers the count."""
    count = left(3)
    assert count == 7, "wrong count"
    with pytest.raises(ValueError):
        left(11)

class TestLabel:
    @pytest.mark.parametrize("n,want", [(1, "low"), (50, "high")])
    def test_label(self, n, want):
        self.assertEqual(label(n), want)
`}
	javaTests = file{"src/test/java/StockTest.java", `package shop;
import org.junit.jupiter.api.*;

class StockTest {
    @Test
    void counts() throws Exception {
        assertEquals(7, Stock.left(3), "count");
        assertThat(Stock.label(1)).isEqualTo("low");
    }
}
`}
	kotlinTests = file{"src/test/kotlin/StockTest.kt", "class StockTest {\n  @Test\n  fun `counts what is left`() {\n    left(3) shouldBe 7\n  }\n}\n"}
	spockTests  = file{"src/test/groovy/StockSpec.groovy", "class StockSpec extends Specification {\n  def \"counts\"() {\n    expect:\n    left(3) == 7\n  }\n}\n"}
)
