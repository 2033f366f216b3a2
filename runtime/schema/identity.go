package schema

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// The attributes that say what a stored object is. A file names types in one of
// the first two, its type key.
const (
	NWBTypeKey   = "neurodata_type"
	HDMFTypeKey  = "data_type"
	NamespaceKey = "namespace"
	IDKey        = "object_id"
)

// TypeKeyOf returns the type key of a new file that uses the namespaces.
func TypeKeyOf(namespaces []*Namespace) string {
	if slices.ContainsFunc(namespaces, func(ns *Namespace) bool { return ns.TypeKey == NWBTypeKey }) {
		return NWBTypeKey
	}
	return HDMFTypeKey
}

// StoredType returns the type that the attributes of n give it, or "" for none,
// and the attribute that names it. That is the file's key, unless the writer took
// the other one by mistake. slot is the member that n fills, or nil.
func StoredType(n *driver.Node, fileKey string, slot *Member) (namespace, name, key string) {
	namespace, other := n.Text(NamespaceKey), HDMFTypeKey
	if fileKey == other {
		other = NWBTypeKey
	}
	// Under the other key, a plain attribute could pass for a type.
	if n.Text(fileKey) == "" && namespace != "" && slot.Attr(other) == nil {
		return namespace, n.Text(other), other
	}
	return namespace, n.Text(fileKey), fileKey
}

// Describes reports whether k is the kind of the group or dataset n.
func (k Kind) Describes(n *driver.Node) bool {
	return k == Group && n.Kind == driver.Group || k == Dataset && n.Kind == driver.Dataset
}
