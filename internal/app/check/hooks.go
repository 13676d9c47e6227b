package check

import (
	"bytes"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/app/config"
	"github.com/nuhuh-dev/nuhuh/internal/settings"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// HookRemoved is the code of the warning that the work took the gate out.
const HookRemoved = "hook-removed"

func sharedFilesOf(client *agent.Client, dir string) []string {
	return config.Candidates(dir, path.Join(client.Hook.Folder, client.Hook.SharedFile))
}

func sharedHookFiles(dir string) (names []string) {
	for _, client := range clients.All() {
		names = append(names, sharedFilesOf(client, dir)...)
	}
	return names
}

// removedHooks warns of each committed hook, among the base's files, that the work took out or switched off.
func removedHooks(work *verifiers.Work, base map[string][]byte) (warnings []verifiers.Warning) {
	for _, client := range clients.All() {
		isOff := func(text []byte) bool {
			return client.Hook.OffSwitch != nil && settings.Value(text, client.Hook.OffSwitch...) == client.Hook.OffValue
		}
		gates := func(text []byte) int {
			if isOff(text) {
				return 0
			}
			return bytes.Count(text, []byte("nuhuh gate"))
		}
		for _, name := range sharedFilesOf(client, work.Dir()) {
			if gates(base[name]) == 0 {
				continue
			}
			private := path.Join(name[:len(name)-len(client.Hook.SharedFile)], client.Hook.ProjectFile)
			for _, changed := range slices.Compact([]string{name, private}) {
				if text := work.Read(changed); !work.Untouched(changed) && (isOff(text) || changed == name && gates(text) < gates(base[name])) {
					warnings = append(warnings, verifiers.Warning{
						Code: HookRemoved, File: changed, Weakens: true,
						Text: "the work removes or switches off nuhuh's hook in " + changed + "; restore it, unless that was meant",
					})
				}
			}
		}
	}
	return warnings
}
