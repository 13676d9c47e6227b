package toolchain

import "context"

func (p nodeProject) Environment(context.Context, []Check, Trust) (Environment, error) {
	return Environment{Image: p.spec(nodeKind(), nil)}, nil
}
