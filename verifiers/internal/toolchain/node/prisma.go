package node

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// generatePrisma adds `prisma generate` for each package that has a schema. An install would have run it, but for the want of the network.
func (p nodeProject) generatePrisma(env *project.Environment, fetched *nodeInstall) {
	for _, dir := range lists.AppendNew(nil, append([]string{p.root}, membersOf(p.Checkout, p.root)...)...) {
		if dependenciesOf(packageJSON(p.Checkout, dir))["prisma"] == nil {
			continue
		}
		schemas := lists.Filter(p.Under(dir), func(file string) bool {
			return path.Ext(file) == ".prisma" && p.Nearest(path.Dir(file), "package.json") == path.Join(dir, "package.json") && !project.IsAside(project.Relative(dir, file))
		})
		if !slices.ContainsFunc(schemas, func(file string) bool { return strings.Contains(p.Text(file), "generator ") }) {
			continue
		}
		line := "npx --no prisma generate"
		if fetched.manager.isBerry() {
			line = "yarn prisma generate"
		}
		env.Prepare = append(env.Prepare, project.Guess(dir, line))

		// The first run downloads Prisma's engines. It is the project's code, so it gets no credentials.
		in, a := fetched.Clone(), p.PublicAccess()
		in.Include(schemas...)
		in.Include(p.First(dir, "prisma.config.ts", "prisma.config.mts", "prisma.config.js", "prisma.config.mjs"))
		mirror := a.Address(project.Variable("PRISMA_ENGINES_MIRROR"))
		a.Export("PRISMA_ENGINES_MIRROR", mirror)
		engines := a.Fetch("fetching Prisma's engines", fetched.installed(), env.Step(dir, a.Load()+line, "CHECKPOINT_DISABLE=1"))
		engines.Optional, engines.Key = true, mirror
		env.Layers = append(env.Layers, in.Layer(engines))
	}
}
