package toolchain

import "context"

func (p pythonProject) Environment(context.Context, []Check, Trust) (Environment, error) {
	return Environment{Image: p.spec(pythonKind(), nil)}, nil
}
