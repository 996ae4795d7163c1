package confine_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/testkit/scene"
)

const madeUp = "made-up-0123456789"

// reviewed is a scene's Config for an agent that builds and reviews, with two rungs and one secret.
const reviewed = "env: {pass: [NPM_TOKEN]}\nladder: [{model: one}, {model: two}]\n" +
	"roles: {builder: mine, reviewer: mine, spec_maintainer: none}\n"

// approve keeps each prompt, and ends a reviewer's call.
const approve = `cat > "$OUT/$PAWL_ROLE-$PAWL_ATTEMPT"
	[ $PAWL_ROLE = reviewer ] && { echo '{"status": "approved"}'; exit; }
`

func expectNotStored(t *testing.T, p *scene.Project, secrets ...string) {
	t.Helper()
	p.EachStored(func(path string, _ fs.FileInfo) {
		if text, _ := os.ReadFile(path); strings.Contains(path, "/runs/") {
			p.Omits(path+": "+string(text), secrets...)
		}
	})
}

func history(p *scene.Project) string { return p.Git("log", "--patch", "--text", scene.Branch) }

func TestSecretsOfEveryStyleAreWithheldAndRedacted(t *testing.T) {
	const names = "PGPASSWORD MYSQL_PWD GITHUB_PAT SECRET_KEY_BASE SMTP_PASS OPENAI_APIKEY TOKEN npm_config__authToken"
	p := scene.New(t, scene.Scene{
		Config: reviewed + "copy: [.env, .npmrc, .cargo/credentials.toml, certs]",
		Files:  map[string]string{".gitignore": ".env*\n.npmrc\n.cargo\ncerts\n"},
		Checks: []string{`env > "$OUT/env"; cat .env .npmrc .cargo/* certs/* "$OUT/all"; echo $DATABASE_URL; test -f a`},
		Agent:  approve + `cat .env "$OUT/all"; touch b; first build || touch a`,
	})
	all := "made-up-ignored\n"
	for name := range strings.FieldsSeq(names) {
		p.Env = append(p.Env, name+"=made-up-"+name)
		all += "made-up-" + name + "\n"
	}
	p.Must(os.WriteFile(filepath.Join(p.Out, "all"), []byte(all), 0o600))
	p.Env = append(p.Env, "DATABASE_URL=postgres://shop:made-up-url@db/shop", "TOKENIZERS_PARALLELISM=false")
	p.Write(".env", "NODE_ENV=development\nexport STRIPE_SECRET='made-up-dotenv'\n")
	p.Write("api/.env.local", "API_KEY=made-up-ignored\n")
	p.Write(".npmrc", "//example.test/:_authToken=made-up-npmrc\n")
	p.Write(".cargo/credentials.toml", "[registry]\ntoken = \"made-up-cargo\"\n")
	p.Write("certs/tls.pem", "-----BEGIN PRIVATE KEY-----\nmade-up-pem\n-----END PRIVATE KEY-----\n")

	report := filepath.Join(p.Out, "report.html")
	shown := p.Pawl(0, "run", "--verbose") + p.Pawl(0, "log", "a/1") + p.Pawl(0, "report", "-o", report)
	p.Omits(shown+p.Told("report.html")+p.Told("builder-2")+p.Told("reviewer-2"), "made-up")
	expectNotStored(t, p, "made-up")
	p.Says(p.Told("builder-2"), "^NODE_ENV=development$", `^postgres://shop:\[redacted\]@db/shop$`)
	p.Omits(p.Told("env"), strings.Fields(all)...)
	p.Says(p.Told("env"), "^DATABASE_URL=.*made-up-url", "^TOKENIZERS_PARALLELISM=false$")
}

func TestWorkThatHoldsASecretGoesBackToItsBuilder(t *testing.T) {
	for name, c := range map[string]struct{ leak, told string }{
		"text":        {`echo "key = $NPM_TOKEN" > out/a.js`, "out/a.js holds the value of NPM_TOKEN"},
		"huge binary": {`{ head -c 6000000 /dev/zero; echo $NPM_TOKEN; } > out/a.bin`, "out/a.bin holds the value of NPM_TOKEN"},
		"file name":   {`touch out/$NPM_TOKEN`, `the name of out/\[redacted\] holds the value of NPM_TOKEN`},
		"link":        {`ln -s $NPM_TOKEN out/link`, "out/link holds the value of NPM_TOKEN"},
		"copied file": {`cp .env out/.env.example`, "out/.env.example holds the value of API_KEY in .env"},
		"spec edit":   {`echo $NPM_TOKEN >> SPEC.md`, "SPEC.md holds the value of NPM_TOKEN"},
	} {
		t.Run(name, func(t *testing.T) {
			p := scene.New(t, scene.Scene{
				Config: reviewed + "copy: [.env]\nspec: SPEC.md",
				Files:  map[string]string{".gitignore": ".env\n", "SPEC.md": "# Spec\n"},
				Checks: []string{`echo ran >> "$OUT/checked-$(ls -A out | wc -l | tr -d ' ')"; test -f a`},
				Agent:  approve + `touch a; rm -rf out; mkdir out; first build || exit 0; ` + c.leak,
			})
			p.Env = append(p.Env, "NPM_TOKEN="+madeUp)
			p.Write(".env", "API_KEY=made-up-dotenv\n")
			shown := p.Pawl(0, "run")
			p.Calls("builder a/1 1", "builder a/1 2", "reviewer a/1 2")
			p.Says(p.Told("builder-2"), c.told)
			p.Equal("checks of the work with the secret", p.Told("checked-1"), "")
			p.Omits(shown+p.Told("builder-2")+history(p), "made-up")
			p.Omits(shown, "proposal")
			expectNotStored(t, p, "made-up")
		})
	}
}

func TestASecretThatStaysFailsTheTaskAndIsRefusedFromAPersonToo(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: reviewed, Agent: approve + `echo $NPM_TOKEN > a`})
	p.Env = append(p.Env, "NPM_TOKEN="+madeUp)
	p.Says(p.Pawl(1, "run"), `a/1 \[secret_in_change\]`)
	p.Calls("builder a/1 1", "builder a/1 2")
	p.Says(p.Pawl(0, "diff", "a/1"), `^\+\[redacted\]$`)
	p.Omits(p.Pawl(0, "prompt", "a/1", "--role", "reviewer"), madeUp)

	p.Sh(`git switch -qc mine; echo $NPM_TOKEN > a; git add a; git commit -qm Mine; git switch -q main`)
	p.Says(p.Pawl(2, "done", "a/1", "--from", "mine"), "a holds the value of NPM_TOKEN")
	p.Pawl(0, "retry", "a/1", "--note", "Leave "+madeUp+" out")
	p.Omits(history(p), madeUp)
	expectNotStored(t, p, madeUp)
}

func TestASecretThatAHookAddsDoesNotLand(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: "env: {pass: [NPM_TOKEN]}\nladder: [{model: one}]", Agent: `echo $$ > a`})
	p.Env = append(p.Env, "NPM_TOKEN="+madeUp)
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\n[ ! -f a ] || echo $NPM_TOKEN >> a\n")
	p.Says(p.Pawl(1, "run"), `a/1 \[secret_in_change\]`, "git hooks .* a holds the value of NPM_TOKEN")
	p.Omits(history(p), madeUp)
}

func TestASpecMaintainerCannotWriteASecret(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "env: {pass: [NPM_TOKEN]}\nroles: {builder: mine, reviewer: none, spec_maintainer: mine}\nspec: SPEC.md",
		Files:  map[string]string{"SPEC.md": "# Spec\n\n## Changelog\n\n- Began.\n"},
		Agent:  `[ $PAWL_ROLE = builder ] && { touch a; exit; }; echo "- Used $NPM_TOKEN." >> SPEC.md; echo '{"status": "updated"}'`,
	})
	p.Env = append(p.Env, "NPM_TOKEN="+madeUp)
	p.Pawl(0, "run")
	p.Says(p.Landed("SPEC.md"), `^- Used \[redacted\]\.$`)
	expectNotStored(t, p, madeUp)
}

func TestAValueThatTheStartingCommitHoldsIsNoSecret(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: reviewed + "copy: [.env]",
		Files:  map[string]string{".gitignore": ".env\n", ".env.example": "API_KEY=fill-this-in\n", "db.yml": "name: shopdb\n"},
		Agent:  approve + `cp .env a; echo shopdb >> a`,
	})
	p.Env = append(p.Env, "DB_PASSWORD=shopdb")
	p.Write(".env", "API_KEY=fill-this-in\n")
	p.Omits(p.Pawl(0, "run"), "! a/1")
	p.Calls("builder a/1 1", "reviewer a/1 1")
	p.Says(p.Told("reviewer-1"), `^\+API_KEY=fill-this-in$`, `^\+shopdb$`)
}

func TestALiteralWithALessPlainSecretNameStillLoads(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "agents: {mine: {kind: command, command: [./agent.sh], env: {PGPASSWORD: postgres, SMTP_PASS: made-up-smtp}}}",
		Agent:  `echo $PGPASSWORD > a`,
	})
	warnings := p.Pawl(0, "validate")
	p.Says(warnings, "SMTP_PASS.*never stores a secret")
	p.Omits(warnings, "PGPASSWORD")
	p.Pawl(0, "run")
	p.Equal("the work", p.Landed("a"), "postgres")
}
