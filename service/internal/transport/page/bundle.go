package page

import (
	"errors"
	"path"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// bundle joins a script or a stylesheet with all that it imports from files, and minifies it.
// Identifiers are kept, so that a stack trace can be read.
func bundle(files map[string]string, entry string) (string, error) {
	const namespace = "embedded"
	fromFiles := func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: "."}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			return esbuild.OnResolveResult{Path: path.Join(path.Dir(args.Importer), args.Path), Namespace: namespace}, nil
		})
		build.OnLoad(esbuild.OnLoadOptions{Filter: ".", Namespace: namespace}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			content, found := files[args.Path]
			if !found {
				return esbuild.OnLoadResult{}, errors.New(args.Path + " is not embedded")
			}
			return esbuild.OnLoadResult{Contents: &content, Loader: esbuild.LoaderDefault}, nil
		})
	}
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{entry},
		Plugins:     []esbuild.Plugin{{Name: namespace, Setup: fromFiles}},
		Bundle:      true, Format: esbuild.FormatESModule, Charset: esbuild.CharsetUTF8,
		MinifyWhitespace: true, MinifySyntax: true,
	})
	if len(result.Errors) > 0 {
		return "", errors.New(strings.Join(esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{}), ""))
	}
	return string(result.OutputFiles[0].Contents), nil
}
