package toolchain

import "context"

func (p goProject) Environment(context.Context, []Check, Trust) (Environment, error) {
	return Environment{Image: p.spec(goKind(), nil)}, nil
}
