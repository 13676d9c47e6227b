package manifest

import "testing"

func TestInsertChangesOnlyTheCommandsThatItIsAskedTo(t *testing.T) {
	for text, want := range map[string]string{
		`A=1 run "é b"  >log # run`:   `A=1 run -x "é b" last  >log # run`,
		`echo $(run a) && run $B|cat`: `echo $(run -x a last) && run -x $B last|cat`,
		`run "unclosed`:               `run "unclosed`,
	} {
		got := Insert(text, func(args []string) map[int]string {
			if args[0] != "run" {
				return nil
			}
			return map[int]string{0: "-x", len(args) - 1: "last"}
		})
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
