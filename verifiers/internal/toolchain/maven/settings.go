package maven

import (
	"cmp"
	"encoding/xml"
	"os"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/jvm"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// settings is the part of a settings.xml that says where artifacts come from. It has no field for a secret.
type settings struct {
	XMLName  xml.Name     `xml:"settings"`
	Mirrors  []repository `xml:"mirrors>mirror"`
	Proxies  []proxy      `xml:"proxies>proxy"`
	Profiles []struct {
		ID           string       `xml:"id"`
		ByDefault    string       `xml:"activation>activeByDefault,omitempty"`
		Repositories []repository `xml:"repositories>repository"`
		ForPlugins   []repository `xml:"pluginRepositories>pluginRepository"`
	} `xml:"profiles>profile"`
	Active []string `xml:"activeProfiles>activeProfile"`
}

type repository struct {
	ID       string  `xml:"id"`
	URL      address `xml:"url"`
	MirrorOf string  `xml:"mirrorOf,omitempty"`
	Blocked  string  `xml:"blocked,omitempty"`
}

// address is a URL with the user's variables filled in, and no login.
type address string

var variableUse = words.Pattern(`\$\{env\.(\w+)\}`)

func (a *address) UnmarshalText(text []byte) error {
	written := project.WithoutLogins(strings.TrimSpace(string(text)))
	expanded := variableUse().ReplaceAllStringFunc(written, func(use string) string {
		// One that stands further in than the host may be a token.
		if strings.HasPrefix(written, use) || strings.Contains(written, "://"+use) {
			return os.Getenv(variableUse().FindStringSubmatch(use)[1])
		}
		return use
	})
	*a = address(project.WithoutLogins(expanded))
	return nil
}

type proxy struct {
	ID       string `xml:"id,omitempty"`
	Active   string `xml:"active,omitempty"`
	Protocol string `xml:"protocol,omitempty"`
	Host     string `xml:"host"`
	Port     string `xml:"port,omitempty"`
	Except   string `xml:"nonProxyHosts,omitempty"`
}

// userSettings lays the user's settings over those of this machine's Maven. The proxies come apart, as only a fetch has them.
func userSettings(c *project.Checkout) (sources, proxies settings, err error) {
	for _, file := range []string{hostpath.InHome(".m2", "settings.xml"), hostpath.InFolder(project.PrefixOf(c.Host.Program("mvn")), "conf", "settings.xml")} {
		// Decoding appends to the lists, and Maven takes the first entry that fits.
		if text := project.HostText(file); text != "" {
			if err := decode(text, &sources); err != nil {
				return sources, proxies, project.BrokenManifest(file, err)
			}
		}
	}
	sources.Mirrors = lists.Filter(sources.Mirrors, func(mirror repository) bool { return mirror.Blocked != "true" })
	proxies.Proxies, sources.Proxies = sources.Proxies, nil
	for _, scheme := range []string{"https", "http"} {
		if at := jvm.Proxy(scheme); at.Hostname() != "" {
			proxies.Proxies = append(proxies.Proxies, proxy{ID: "nuhuh-" + scheme, Protocol: scheme, Host: at.Hostname(), Port: cmp.Or(at.Port(), "80"), Except: jvm.NonProxyHosts()})
		}
	}
	return sources, proxies, nil
}

// central returns the address of the mirror that stands in for Maven Central, or "".
func (s settings) central() string {
	return strings.TrimSuffix(string(lists.Find(s.Mirrors, func(mirror repository) bool {
		of := strings.Split(strings.ReplaceAll(mirror.MirrorOf, " ", ""), ",")
		return !slices.Contains(of, "!central") && slices.ContainsFunc(of, func(id string) bool { return id == "central" || id == "*" || id == "external:*" })
	}).URL), "/")
}

func (s settings) String() string {
	text, _ := xml.Marshal(s) // it holds only strings
	return string(text)
}
