package validate

import (
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// objectIDs finds objects that share an object_id, and has the path of the first
// with each. Only stored files need this rule: a write gives a copy a new id.
type objectIDs struct{ first map[string]string }

// Check implements check.Extension.
func (ids *objectIDs) Check(c *check.Checker, o check.Object, _ []check.Member) {
	id := o.Node.Text("object_id")
	if id == "" || !o.Typed() {
		return
	}
	if other, taken := ids.first[id]; taken {
		isNWB := schema.Is(c.Root().Type, "core:NWBFile")
		c.Report(check.Finding{Path: o.Path, Attr: "object_id", Rule: check.ObjectID, Warning: !isNWB},
			"is also that of %q, so hdmf cannot list the file's objects; give one of them a new UUID", other)
		return
	}
	ids.first[id] = o.Path
}
