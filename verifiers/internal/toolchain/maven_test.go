package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

func pomWith(inside string) string {
	return "<project><modelVersion>4.0.0</modelVersion>" + inside + "</project>"
}

// linesFor says what would run for a change, or why nothing can.
func linesFor(t *testing.T, content files, check Check, changed ...string) string {
	t.Helper()
	return strings.Join(lists.Map(Affected(inMemory(t, content), changed, "."), func(p Project) string {
		command, err := p.Command(t.Context(), check, true)
		if err != nil {
			return err.Error()
		}
		return command.Step.Dir + ": " + command.Line
	}), "; ")
}

func TestMavenRunsTheWholeBuildOfAChangedModule(t *testing.T) {
	const source = "app/src/test/java/ATest.java"
	single := files{"app/pom.xml": pomWith(""), source: ""}
	top := func(pom string) files { return joined(single, files{"pom.xml": pom}) }
	modules := pomWith("<modules><module>app</module></modules>")
	for name, c := range map[string]struct {
		files files
		check Check
		want  string
	}{
		"alone":                      {single, Test, "app: mvn test"},
		"a module":                   {top(modules), Build, ".: mvn package -DskipTests"},
		"a profile's module":         {top(pomWith("<profiles><profile><modules><module> ./app/pom.xml </module></modules></profile></profiles>")), Test, ".: mvn test"},
		"a module that is left out":  {top(pomWith("<modules><!-- <module>app</module> --></modules>")), Test, "app: mvn test"},
		"a wrapper above":            {joined(single, files{"mvnw": "", ".mvn/wrapper/maven-wrapper.properties": ""}), Test, "app: ../mvnw test"},
		"a wrapper with no settings": {joined(single, files{"app/mvnw": ""}), Test, "app: mvn test"},
		"Gradle further up":          {joined(single, files{"gradlew": ""}), Test, "app: mvn test"},
		"npm beside it":              {joined(single, nodePackage("app/", testScript)), Test, "app: mvn test"},
		"Latin-1 and an entity":      {top("<?xml version='1.0' encoding='ISO-8859-1'?>\r\n" + pomWith("<name>Caf\xe9&nbsp;</name><modules><module>app</module></modules>")), Test, ".: mvn test"},
		"a broken parent":            {top("<project>\n<modules></project>"), Test, "pom.xml cannot be read (XML syntax error on line 2"},
		"an empty file":              {files{"app/pom.xml": "", source: ""}, Test, "app/pom.xml cannot be read (it holds no XML)"},
		"no linter":                  {single, Lint, "app/pom.xml sets up no lint job"},
		"linters": {files{"app/pom.xml": pomWith("<build><plugins><plugin><artifactId>maven-checkstyle-plugin</artifactId></plugin><plugin><artifactId>spotbugs-maven-plugin</artifactId></plugin></plugins></build>"), source: ""},
			Lint, "app: mvn compile checkstyle:check spotbugs:check"},
	} {
		if got := linesFor(t, c.files, c.check, source); !strings.HasPrefix(got, c.want) || strings.Contains(got, "; .") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMavenFetchesFromTheUsersMirrorWithNoSecret(t *testing.T) {
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "PATH": "", "MIRROR": "mirror.example", "TOKEN": "hunter2", "MVNW_REPOURL": ""} {
		t.Setenv(name, value)
	}
	const settings = `<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0"><servers><server><id>work</id><password>hunter2</password></server></servers>
		<mirrors><mirror><id>work</id><mirrorOf>*</mirrorOf><url>https://me:hunter2@${env.MIRROR}/all/</url></mirror></mirrors>
		<proxies><proxy><host>proxy.example</host><password>hunter2</password></proxy></proxies>
		<profiles><profile><id>p</id><properties><key>hunter2</key></properties><repositories><repository><id>r</id><url>https://r.example/${env.TOKEN}</url></repository></repositories></profile></profiles></settings>`
	if err := os.CopyFS(filepath.Join(home, ".m2"), inMemory(t, files{"settings.xml": settings}).FS); err != nil {
		t.Fatal(err)
	}
	env := environmentOf(t, inMemory(t, files{
		"pom.xml": pomWith("<properties><jdk>98</jdk><maven.compiler.release>${jdk}</maven.compiler.release></properties>"),
		"mvnw":    "", ".mvn/wrapper/maven-wrapper.properties": "",
	}), Trust{Credentials: true})
	given := strings.Join(slices.Concat(env.Env, env.Layers[0].Steps[0].Args), "\n")
	for _, content := range env.Layers[0].Private {
		given += string(content)
	}
	for text, want := range map[string]bool{"<url>https://mirror.example/all/</url>": true, "MVNW_REPOURL=https://mirror.example/all\n": true, "proxy.example": true, "r.example": true, "hunter2": false} {
		if strings.Contains(given, text) != want {
			t.Errorf("the fetch has %q: %v", text, !want)
		}
	}
	if want := "maven:3-eclipse-temurin-98"; env.Image.Reference != want {
		t.Errorf("the image is %s, want %s", env.Image.Reference, want)
	}
}

func TestMavenNamesAndSelectsTheTestsOfItsModulesOffline(t *testing.T) {
	enginetest.Need(t, "mvn", "javac")
	module := func(name, more string) string {
		return pomWith("<parent><groupId>shop</groupId><artifactId>all</artifactId><version>1</version></parent><artifactId>" + name + "</artifactId>" + more)
	}
	p := projecttest.New(t, files{
		"pom.xml": pomWith(`<groupId>shop</groupId><artifactId>all</artifactId><version>1</version><packaging>pom</packaging>
			<modules><module>tax</module><module>cart</module></modules>
			<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
			<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.11.4</version><scope>test</scope></dependency></dependencies>
			<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version></plugin></plugins></build>`),
		"tax/pom.xml":                     module("tax", ""),
		"tax/src/main/java/shop/Tax.java": "package shop; public class Tax { public static int rate() { return 7; } }",
		"cart/pom.xml":                    module("cart", "<dependencies><dependency><groupId>shop</groupId><artifactId>tax</artifactId><version>1</version></dependency></dependencies>"),
		"cart/src/test/java/shop/CartTest.java": `package shop; import org.junit.jupiter.api.*;
			class CartTest {
				@Test @DisplayName("has a rate") void rate() { Assertions.assertEquals(7, Tax.rate()); }
				@Test @Disabled void later() {}
				@Nested class Abroad { @Test void free() { Assertions.assertEquals(0, Tax.rate()); } }
			}`,
	})
	src := sourceOf(t, p)
	build := Affected(src, nil, ".")[0]
	whole, err := build.Command(t.Context(), Test, true)
	if err != nil {
		t.Fatal(err)
	}
	first := execute(t, docker(t), src, build, Test, whole, &Trust{})
	first.wantFault(t)
	red := first.summary.With(testoutput.Failed)
	if s := first.summary; s.Passed != 1 || s.Skipped != 1 || len(s.Tests) != 3 || len(red) != 1 || red[0].ID != "shop.CartTest$Abroad#free" {
		t.Fatalf("got %+v\n%s", s, first.output)
	}
	// One is named by the run, and one by the source.
	narrowed, _ := whole.Select(append(red, Selector(build, "cart/src/test/java/shop/CartTest.java", "CartTest", "rate")))
	if s := execute(t, docker(t), src, build, Test, narrowed, &Trust{}).summary; s.Passed != 1 || s.Failed != 1 || s.Skipped != 0 {
		t.Errorf("%s gave %+v", narrowed.Line, s)
	}
}

func TestMavenTestDoesNotAnswerForFailsafe(t *testing.T) {
	const failsafe = "<build><plugins><plugin><artifactId>maven-failsafe-plugin</artifactId></plugin></plugins></build>"
	for _, c := range []struct{ build, quoted, want string }{
		{failsafe, "mvn verify", "Failsafe"}, {failsafe, "mvn test", "mvn test"}, {"", "mvn verify", "mvn test"},
	} {
		src := inMemory(t, files{"pom.xml": "<project>" + c.build + "</project>", "src/test/java/ATest.java": ""})
		if _, got := fitted(t, src, Test, "All tests pass with `"+c.quoted+"`."); !strings.Contains(got, c.want) || strings.Contains(got, "Failsafe") != (c.want == "Failsafe") {
			t.Errorf("%s: got %q", c.quoted, got)
		}
	}
}
