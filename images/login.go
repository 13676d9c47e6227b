package images

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/distribution/reference"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// Login is the user's account at a registry. The zero value is anonymous.
type Login struct {
	Username string
	// Secret is a password or, with no Username, an identity token.
	Secret string
}

// helperLimit ends a credential helper that waits, say, for a keyring to be unlocked. Tests shorten it.
var helperLimit = 10 * time.Second

// dockerHub is the name under which `docker login` files Docker Hub.
const dockerHub = "https://index.docker.io/v1/"

type dockerConfig struct {
	Auths map[string]struct {
		Auth, Username, Password, IdentityToken string
	}
	CredsStore  string
	CredHelpers map[string]string
}

// findLogin looks where `docker login` writes. Whatever goes wrong, the pull is still worth trying anonymously.
func findLogin(ctx context.Context, name string) Login {
	named, err := reference.ParseNormalizedNamed(name)
	if err != nil {
		return Login{}
	}
	server := reference.Domain(named)
	if server == "docker.io" {
		server = dockerHub
	}
	config := readDockerConfig()
	helper, ok := config.CredHelpers[server]
	if !ok {
		helper = config.CredsStore
	}
	if login := askHelper(ctx, helper, server); login != (Login{}) {
		return login
	}
	for address, entry := range config.Auths {
		if registryHost(address) != registryHost(server) {
			continue
		}
		if entry.IdentityToken != "" {
			return Login{Secret: entry.IdentityToken}
		}
		if pair, err := base64.StdEncoding.DecodeString(entry.Auth); err == nil && len(pair) > 0 {
			entry.Username, entry.Password, _ = strings.Cut(string(pair), ":")
		}
		if entry.Username != "" {
			return Login{Username: entry.Username, Secret: entry.Password}
		}
	}
	return Login{}
}

func readDockerConfig() dockerConfig {
	dir := cmp.Or(os.Getenv("DOCKER_CONFIG"), hostpath.InHome(".docker"))
	var config dockerConfig
	data, err := os.ReadFile(hostpath.InFolder(dir, "config.json"))
	if err != nil || json.Unmarshal(textfile.Decode(data), &config) != nil {
		return dockerConfig{}
	}
	return config
}

func askHelper(ctx context.Context, helper, server string) Login {
	if helper == "" {
		return Login{}
	}
	ctx, cancel := context.WithTimeout(ctx, helperLimit)
	defer cancel()
	command := exec.CommandContext(ctx, "docker-credential-"+helper, "get")
	command.Stdin = strings.NewReader(server)
	command.WaitDelay = time.Second
	output, err := command.Output()
	var login Login
	if err != nil || json.Unmarshal(output, &login) != nil {
		return Login{}
	}
	if login.Username == "<token>" {
		login.Username = ""
	}
	return login
}

func registryHost(address string) string {
	host, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://"), "/")
	return host
}
