package assets_test

import (
	"testing"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"pawl/internal/testkit/generated"
)

// The bundle is made here and committed, so that esbuild is no part of pawl's binary.
func TestTheReportsScriptIsCurrent(t *testing.T) {
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{"js/report.js"},
		Bundle:      true,
		Format:      esbuild.FormatESModule,
		Banner:      map[string]string{"js": generated.Header},
		// Comments are dropped and names are kept, so a report's script can still be debugged.
		MinifyWhitespace: true,
		LineLimit:        120,
		LogLevel:         esbuild.LogLevelWarning,
	})
	if len(result.Errors)+len(result.Warnings) > 0 {
		t.Fatal("esbuild found the problems above")
	}
	generated.Expect(t, "report.bundle.js", string(result.OutputFiles[0].Contents))
}
