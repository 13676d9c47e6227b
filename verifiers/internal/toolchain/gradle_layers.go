package toolchain

import "context"

func (p gradleProject) Environment(context.Context, []Check, Trust) (Environment, error) {
	return Environment{Image: p.spec(gradleKind(), nil)}, nil
}
