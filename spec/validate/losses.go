package validate

import (
	"context"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// addLosses adds what the backend knows that the file has lost, and a walk
// through it does not show.
func addLosses(ctx context.Context, findings []check.Finding, file driver.Reader, contents bool) ([]check.Finding, error) {
	auditor, ok := file.(driver.Auditor)
	if !ok {
		return findings, nil
	}
	losses, err := auditor.Audit(ctx, contents)
	if err != nil {
		losses = append(losses, driver.Loss{Path: "/", Message: err.Error()})
	}
	walked := findings
	for _, loss := range losses {
		if !slices.ContainsFunc(walked, func(f check.Finding) bool { return f.Path == loss.Path && f.Rule == check.Unreadable }) {
			findings = append(findings, check.Finding{Path: loss.Path, Rule: check.Unreadable, Message: loss.Message, Warning: loss.Doubtful})
		}
	}
	return findings, ctx.Err()
}
