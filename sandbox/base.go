package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// The base is the lowest layer. It gives an image what every container needs:
// an account for the user, the sandbox's folders, and a name for loopback.

// baseScript runs as root, and sees nothing of the project.
const baseScript = `
for tool in tar env sleep date find head touch rm; do
	command -v $tool >/dev/null || { echo "it has no $tool" >&2; exit 1; }
done
enter() {
	others=
	[ ! -f "$1" ] || while IFS= read -r line || [ -n "$line" ]; do
		case ${line#*:*:} in "$id":*) ;; *) others="$others$line
" ;; esac
	done <"$1"
	printf '%s%s\n' "$others" "$2" >"$1"
}
id=$1
mkdir -p /etc /tmp/private /sandbox/work /sandbox/cache
chmod 1777 /tmp /tmp/private
chown "$id:$id" /sandbox /sandbox/work /sandbox/cache
enter /etc/passwd "$2"
enter /etc/group "$3"
{ rm -f /etc/hosts /etc/resolv.conf && printf %s "$4" >/etc/hosts && : >/etc/resolv.conf; } 2>/dev/null || :`

// containerUser is the user's own ID where that lets the container read their toolchains, and never root's.
func containerUser(info backend.Info) int {
	if id := os.Getuid(); id > 0 && info.SharesDisk && !info.RemapsUsers {
		return id
	}
	return 65532
}

func (e *Engine) account() (passwd, group string) {
	return fmt.Sprintf("nuhuh:x:%d:%[1]d:nuhuh:%s:/bin/sh", e.user, HomeDir), fmt.Sprintf("nuhuh:x:%d:", e.user)
}

func (e *Engine) buildBase(ctx context.Context, image *images.Image, key string) error {
	labels := e.labels(grace, key, "")
	if image.Name == images.HostToolchainName {
		archive, err := images.HostArchive(backend.LayerName(key), labels, e.baseFiles())
		if err != nil {
			return err
		}
		return e.backend.Load(ctx, key, labels, bytes.NewReader(archive))
	}

	passwd, group := e.account()
	err := e.runScript(ctx, backend.Container{
		Root: image.ID, Labels: labels, Capabilities: []string{"CHOWN", "DAC_OVERRIDE", "FOWNER"}, Keep: func() bool { return true },
	}, baseScript, strconv.Itoa(e.user), passwd, group, backend.HostsFile(nil))
	if err != nil && strings.Contains(err.Error(), "/bin/sh: operation not permitted") {
		return fmt.Errorf("%w; the engine cannot start a container with no-new-privileges, which its AppArmor or SELinux policy must allow; use Docker's own packages", err)
	}
	if err != nil && !mentionsFullDisk([]byte(err.Error())) {
		return fmt.Errorf("%w; the image must suit linux/%s and have sh, tar and the usual file tools", err, e.info.Architecture)
	}
	return err
}

// baseFiles is baseScript's work, for an image that starts empty.
func (e *Engine) baseFiles() []images.File {
	passwd, group := e.account()
	return []images.File{
		{Path: "/etc/", Mode: 0o755},
		{Path: "/etc/passwd", Mode: 0o644, Content: "root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/:/bin/false\n" + passwd + "\n"},
		{Path: "/etc/group", Mode: 0o644, Content: "root:x:0:\nnogroup:x:65534:\n" + group + "\n"},
		{Path: "/etc/hosts", Mode: 0o644, Content: backend.HostsFile(nil)},
		{Path: "/etc/resolv.conf", Mode: 0o644},
		{Path: "/etc/nsswitch.conf", Mode: 0o644, Content: "passwd: files\ngroup: files\nhosts: files dns\n"},
		{Path: "/tmp/", Mode: 0o1777},
		// The runtime gives a memory mount the mode of the folder under it.
		{Path: PrivateDir + "/", Mode: 0o1777},
		{Path: "/var/", Mode: 0o755},
		{Path: "/var/tmp/", Mode: 0o1777},
		{Path: "/sandbox/", Mode: 0o755, Owner: e.user},
		{Path: WorkDir + "/", Mode: 0o755, Owner: e.user},
		{Path: CacheDir + "/", Mode: 0o755, Owner: e.user},
	}
}
