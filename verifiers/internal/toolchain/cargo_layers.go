package toolchain

import "context"

func (p cargoProject) Environment(context.Context, []Check, Trust) (Environment, error) {
	return Environment{Image: p.spec(cargoKind(), nil)}, nil
}
