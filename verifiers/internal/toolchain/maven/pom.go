package maven

import (
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// pom is what nuhuh reads of a pom.xml. Parents are Maven's to resolve.
type pom struct {
	XMLName        xml.Name `xml:"project"`
	Modules        []string `xml:"modules>module"`
	Subprojects    []string `xml:"subprojects>subproject"`
	ProfileModules []string `xml:"profiles>profile>modules>module"`
	Properties     struct {
		All []struct {
			XMLName xml.Name
			Value   string `xml:",chardata"`
		} `xml:",any"`
	} `xml:"properties"`
	TestSources string `xml:"build>testSourceDirectory"`
	Plugins     []struct {
		Name    string `xml:"artifactId"`
		Release string `xml:"configuration>release"`
		Target  string `xml:"configuration>target"`
	} `xml:"build>plugins>plugin"`

	broken error
}

// decode reads text that is UTF-8 already, whatever it declares. Maven knows HTML's entities too.
func decode(text string, into any) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	err := decoder.Decode(into)
	if errors.Is(err, io.EOF) {
		return errors.New("it holds no XML")
	}
	return err
}

func pomIn(c *project.Checkout, dir string) *pom {
	return project.Remember(c, "pom "+dir, func() *pom {
		read, file := &pom{}, path.Join(dir, "pom.xml")
		if err := decode(c.Text(file), read); err != nil && c.Has(file) {
			read.broken = project.BrokenManifest(file, err)
		}
		return read
	})
}

// reactor returns dir and the folders of the modules that its build takes in, in any profile.
func reactor(c *project.Checkout, dir string) []string {
	folders := []string{dir}
	for next := 0; next < len(folders); next++ {
		own := pomIn(c, folders[next])
		for _, module := range slices.Concat(own.Modules, own.Subprojects, own.ProfileModules) {
			if folder, inside := project.Resolve(folders[next], strings.TrimSuffix(strings.TrimSpace(module), "pom.xml")); inside {
				folders = lists.AppendNew(folders, folder)
			}
		}
	}
	return folders
}

func (p mavenProject) poms() []*pom {
	return lists.Map(reactor(p.Checkout, p.Dir()), func(dir string) *pom { return pomIn(p.Checkout, dir) })
}

// broken returns the cause for the first pom.xml of the build that does not parse.
func (p mavenProject) broken() error {
	if found := lists.Find(p.poms(), func(each *pom) bool { return each.broken != nil }); found != nil {
		return found.broken
	}
	return nil
}

// leastJava returns the newest release that a module is compiled for, or 0.
func (p mavenProject) leastJava() (least int) {
	properties, stated := map[string]string{}, []string{}
	for _, each := range p.poms() {
		for _, property := range each.Properties.All {
			name := property.XMLName.Local
			properties["${"+name+"}"] = property.Value
			if slices.Contains([]string{"java.version", "maven.compiler.release", "maven.compiler.source", "maven.compiler.target"}, name) {
				stated = append(stated, property.Value)
			}
		}
		for _, plugin := range each.Plugins {
			if plugin.Name == "maven-compiler-plugin" {
				stated = append(stated, plugin.Release, plugin.Target)
			}
		}
	}
	for _, value := range lists.Map(stated, strings.TrimSpace) {
		if strings.HasPrefix(value, "$") {
			value = strings.TrimSpace(properties[value])
		}
		least = max(least, project.ParseVersion(strings.TrimPrefix(value, "1.")).Major())
	}
	return least
}

// lintGoals returns the checking goals of the linters that the top pom.xml sets up, and so every module inherits.
func (p mavenProject) lintGoals() (goals []string) {
	for _, plugin := range pomIn(p.Checkout, p.Dir()).Plugins {
		name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(plugin.Name), "maven-"), "-plugin"), "-maven")
		if slices.Contains([]string{"checkstyle", "pmd", "spotbugs", "spotless"}, name) {
			goals = lists.AppendNew(goals, name+":check")
		}
	}
	return goals
}
