package confine_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/testkit/scene"
	"pawl/internal/testkit/tools"
)

func TestCachesCanBeWrittenButNotProgramsOrSettings(t *testing.T) {
	caches := []string{
		".cargo/registry/x", ".cargo/git/x", ".m2/repository/x", ".m2/wrapper/x", ".gradle/caches/x", ".npm/_cacache/x",
		"go/pkg/mod/x", ".bun/install/cache/x", ".yarn/berry/x", ".local/share/pnpm/store/x", ".cache/uv/x", ".cache/other/x",
	}
	kept := []string{
		".cargo/bin/x", ".cargo/env", ".cargo/config.toml", ".m2/settings.xml", ".gradle/init.gradle", ".gradle/init.d/x",
		".gradle/gradle.properties", ".npmrc", "go/bin/x", ".bun/bin/x", ".deno/bin/x", ".yarnrc.yml", ".local/share/pnpm/x",
		".local/share/uv/python/x", ".cache/tool/bin/x", ".cache/tool/lib/x", ".cache/linked/x", ".cache/gobin/x",
	}
	all := append(caches, kept...)
	p := scene.New(t, scene.Scene{
		Agent: "touch a; cd; for name in " + strings.Join(all, " ") + `; do (echo x > $name) && echo $name; done > "$OUT/wrote"; true`,
	})
	for _, name := range all {
		p.Write("../home/"+name, "")
	}
	p.Sh("mkdir -p ~/.local/bin; ln -s ~/.cache/linked/x ~/.local/bin/linked")
	p.Env = append(p.Env, p.Sh("echo PATH=$PATH:$HOME/.cache/tool/bin:$HOME/.local/bin"), "GOBIN="+p.Home+"/.cache/gobin")
	p.Pawl(0, "run")
	p.Equal("the builder wrote to", strings.Fields(p.Told("wrote")), caches)
}

func TestCargoFetchesAndBuildsButCannotInstall(t *testing.T) {
	tools.Require(t, "cargo")
	p := scene.New(t, scene.Scene{
		Checks: []string{"cargo check"},
		Agent:  `echo 'fn main() { dep::run() }' > src/main.rs; cargo install --debug --path . 2> "$OUT/install"; true`,
		Files:  map[string]string{".gitignore": "target\nCargo.lock\n", "src/main.rs": "todo"},
	})
	p.Write("../dep/Cargo.toml", "[package]\nname = \"dep\"\nversion = \"1.0.0\"\n")
	p.Write("../dep/src/lib.rs", "pub fn run() {}\n")
	p.Write("../home/.cargo/bin/tool", "the user's")
	p.Write("Cargo.toml", `[package]
name = "tool"
version = "1.0.0"
edition = "2021"
[dependencies]
dep = {git = "file://`+filepath.Dir(p.Dir)+`/dep"}
`)
	p.Commit("Depend")
	p.Sh("cd ../dep; git init -q; git add .; git commit -qm Start")
	p.Env = append(p.Env, "RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), os.Getenv("HOME")+"/.rustup"))
	p.Pawl(0, "run")
	p.Says(p.Told("install"), "Permission denied|Operation not permitted")
	p.Says(p.Sh("ls ~/.cargo/git/db"), "^dep-")
	p.Equal("the installed programs", p.Sh("cat ~/.cargo/bin/*"), "the user's")
}

func TestMavenFillsItsRepository(t *testing.T) {
	tools.Require(t, "mvn")
	const project = "<project><modelVersion>4.0.0</modelVersion><packaging>pom</packaging>%s</project>"
	const parent = "<groupId>demo</groupId><artifactId>parent</artifactId><version>1</version>"
	p := scene.New(t, scene.Scene{
		Config: "checks: {final: [mvn --quiet validate]}",
		Agent:  "touch a; (echo broken > ~/.m2/settings.xml); true",
	})
	p.Write("../remote/demo/parent/1/parent-1.pom", fmt.Sprintf(project, parent))
	// A repository named central stands in for the public one.
	p.Write("pom.xml", fmt.Sprintf(project, "<parent>"+parent+"<relativePath/></parent><artifactId>app</artifactId>"+
		"<repositories><repository><id>central</id><url>file://"+filepath.Dir(p.Dir)+"/remote</url></repository></repositories>"))
	p.Commit("Add a project")
	p.Write("../home/.m2/settings.xml", "<settings/>")
	p.Env = append(p.Env, "MAVEN_OPTS=-Duser.home="+p.Home)
	p.Pawl(0, "run", "--yes")
	p.Equal("the settings", p.Sh("cat ~/.m2/settings.xml"), "<settings/>")
	p.Says(p.Sh("ls ~/.m2/repository/demo/parent/1"), "^parent-1.pom$")
}
