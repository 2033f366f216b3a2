// Package git runs the git program. A user's text reaches it only after "--" or
// "--end-of-options", or behind a fixed prefix, so it is never taken for an option.
package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// repositoryVariables point git at a repository, as they do in a hook. Were they
// passed on, work in a temporary folder would change the user's own.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_PREFIX", "GIT_NAMESPACE",
}

// run runs git in dir and returns what it printed.
func run(ctx context.Context, dir, input string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = dir, strings.NewReader(input), &stderr, time.Second
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
	out, err := cmd.Output()
	switch said := strings.TrimSpace(stderr.String()); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && said != "":
		return "", errors.New("git: " + said)
	}
	return string(out), err
}

// CloneTag checks a tag of a repository out in the empty folder dir, with its
// submodules, and returns the commit. The path of a local one must be absolute.
func CloneTag(ctx context.Context, url, tag, dir string) (commit string, err error) {
	ref := "refs/tags/" + tag
	if _, err := run(ctx, dir, "", "check-ref-format", ref); errors.As(err, new(*exec.ExitError)) {
		return "", fmt.Errorf("%q cannot be the name of a tag", tag)
	}
	// A copy must have the same bytes on every machine.
	config := []string{"-c", "core.autocrlf=false"}
	if filepath.IsAbs(url) || strings.HasPrefix(url, "file://") {
		config = append(config, "-c", "protocol.file.allow=always") // its submodules may be local too
	}
	for _, step := range [][]string{
		{"init", "--quiet", "--template="},
		{"remote", "add", "--", "origin", url},
		{"fetch", "--quiet", "--depth=1", "--no-tags", "origin", ref},
		{"checkout", "--quiet", "--detach", "FETCH_HEAD"},
		{"submodule", "--quiet", "update", "--init", "--recursive"},
		{"rev-parse", "HEAD"},
	} {
		commit, err = run(ctx, dir, "", slices.Concat(config, step)...)
		// Git may answer in any language, and names the ref only if it lacks that.
		if err != nil && step[0] == "fetch" && strings.Contains(err.Error(), ref) {
			return "", missingTag(ctx, dir, tag)
		} else if err != nil {
			return "", err
		}
	}
	return strings.TrimSpace(commit), nil
}

// missingTag returns an error that offers the latest tags of dir's origin.
func missingTag(ctx context.Context, dir, tag string) error {
	listing, _ := run(ctx, dir, "", "ls-remote", "--tags", "--refs", "--sort=-version:refname", "origin") // without it, the error only says less
	var tags []string
	for line := range strings.Lines(listing) {
		if _, name, ok := strings.Cut(strings.TrimSpace(line), "\trefs/tags/"); ok && len(tags) < 5 {
			tags = append(tags, name)
		}
	}
	if tags == nil {
		return fmt.Errorf("the repository has no tag %q; a branch or a commit needs one too", tag)
	}
	return fmt.Errorf("the repository has no tag %q; its latest are %s", tag, strings.Join(tags, ", "))
}
