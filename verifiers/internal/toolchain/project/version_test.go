package project

import "testing"

func TestSatisfiesReadsNpmsAndPythonsRanges(t *testing.T) {
	for constraint, c := range map[string]struct{ inside, outside string }{
		">=18.2":          {"18", "18.1.9"},
		">18":             {"19.0.0", "18.9.0"},
		"< 20":            {"19.9", "20.0.0"},
		"<=20":            {"20.9", "21"},
		"^18.2 || 22.x":   {"22.1.0", "19"},
		"~18.2":           {"18.2.5", "18.3"},
		"18 - 20":         {"20.4", "21"},
		"~=3.9":           {"3.12", "4.0"},
		"~=3.9.1":         {"3.9", "3.10"},
		">=3.9, !=3.11.*": {"3.10", "3.11"},
		"==3.11.*":        {"3.11.4", "3.12"},
	} {
		if !ParseVersion(c.inside).Satisfies(constraint) || ParseVersion(c.outside).Satisfies(constraint) {
			t.Errorf("%q must hold %s and not %s", constraint, c.inside, c.outside)
		}
	}
}
