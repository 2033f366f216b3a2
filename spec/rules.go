package spec

import "slices"

// Rule is one kind of mistake that [Load] reports.
type Rule struct {
	// ID is what [Diagnostic.Rule] holds.
	ID string
	// Warning is set for the rules that can be turned off. The others are errors.
	Warning bool
	// Summary says what the rule finds.
	Summary string
}

// Rules lists every rule.
func Rules() []Rule { return slices.Clone(rules[:]) }

// WarningRules lists the ID of each rule that can be turned off.
func WarningRules() (ids []string) {
	for _, r := range rules {
		if r.Warning {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

type rule uint8

const (
	ruleFile rule = iota
	ruleEncoding
	ruleLimit
	ruleSyntax
	ruleDuplicateKey
	ruleStructure
	ruleLanguage
	ruleIgnore
	ruleKeyMissing
	ruleKeyUnknown
	ruleKeyVersion
	ruleNamespaceName
	ruleNamespaceEntry
	ruleNamespaceMissing
	ruleNamespaceDuplicate
	ruleNamespaceCycle
	ruleNamespaceAmbiguous
	ruleNamespaceMetadata
	ruleNamespaceEmpty
	ruleNamespaceTypes
	ruleNameInvalid
	ruleNameMissing
	ruleNameDuplicate
	ruleNameClash
	ruleRepeated
	ruleNameStyle
	ruleNameReserved
	ruleNameDefault
	ruleNameFixed
	ruleTypeUnknown
	ruleTypeDuplicate
	ruleTypeCycle
	ruleTypeKind
	ruleTypeListed
	ruleTypeNested
	ruleTypeShadowed
	ruleTypeEndless
	ruleQuantityInvalid
	ruleQuantityNamed
	ruleQuantityUnused
	ruleDTypeUnknown
	ruleDTypeCompound
	ruleDTypeReference
	ruleDTypeBytes
	ruleDTypeObject
	ruleBinaryValue
	ruleBinaryField
	ruleNumpyInvalid
	ruleNumpyMismatch
	ruleShapeInvalid
	ruleShapeRank
	ruleShapeDims
	ruleShapeEmpty
	ruleValueType
	ruleValueShape
	ruleValueDefault
	ruleValueSpelling
	ruleValueNone
	ruleSubtypeKind
	ruleSubtypeType
	ruleSubtypeQuantity
	ruleSubtypeDType
	ruleSubtypeShape
	ruleSubtypeValue
	ruleTableColumn
	ruleTableIndex
	ruleStockPyNWB
)

var rules = [...]Rule{
	ruleFile:               {"file", false, "A file cannot be read, or holds no schema."},
	ruleEncoding:           {"encoding", false, "A file is not Unicode text."},
	ruleLimit:              {"limit", false, "A schema is past one of the limits."},
	ruleSyntax:             {"syntax", false, "A file is not valid YAML or JSON."},
	ruleDuplicateKey:       {"duplicate-key", false, "One mapping gives a key twice."},
	ruleStructure:          {"structure", false, "A key has the wrong kind of value."},
	ruleLanguage:           {"language-version", true, "The language version is unknown, or differs between files."},
	ruleIgnore:             {"ignore-comment", true, "An ignore comment names no warning."},
	ruleKeyMissing:         {"key-missing", false, "A required key is absent."},
	ruleKeyUnknown:         {"key-unknown", true, "A key means nothing where it stands."},
	ruleKeyVersion:         {"key-version", true, "A key, or the lack of one, does not suit the file's language version."},
	ruleNamespaceName:      {"namespace-name", false, "A namespace's name or version cannot be stored in a file."},
	ruleNamespaceEntry:     {"namespace-entry", false, "A schema entry does not name one source or one namespace."},
	ruleNamespaceMissing:   {"namespace-missing", false, "An imported namespace was not found."},
	ruleNamespaceDuplicate: {"namespace-duplicate", false, "Two namespaces have one name."},
	ruleNamespaceCycle:     {"namespace-cycle", false, "Namespaces import each other."},
	ruleNamespaceAmbiguous: {"namespace-ambiguous", true, "A folder holds several versions of an imported namespace."},
	ruleNamespaceMetadata:  {"namespace-metadata", true, "A namespace has no version."},
	ruleNamespaceEmpty:     {"namespace-empty", true, "A namespace defines no type."},
	ruleNamespaceTypes:     {"namespace-types", false, "A schema entry lists a type that its source does not define."},
	ruleNameInvalid:        {"name-invalid", false, "A name cannot be stored in a file."},
	ruleNameMissing:        {"name-missing", false, "A member has neither a name nor a type."},
	ruleNameDuplicate:      {"name-duplicate", false, "Two members of one object cannot be told apart."},
	ruleNameClash:          {"name-clash", true, "An attribute has the name of a dataset, group or link beside it."},
	ruleRepeated:           {"repeated", true, "A type or member is declared twice in the same words."},
	ruleNameStyle:          {"name-style", true, "A name is not an identifier."},
	ruleNameReserved:       {"name-reserved", true, "A member has a name that files use for an object's type or id."},
	ruleNameDefault:        {"name-default", true, "A default name stands beside a fixed one."},
	ruleNameFixed:          {"name-fixed", true, "An include cannot have the name that its type fixes."},
	ruleTypeUnknown:        {"type-unknown", false, "A type is used but not defined."},
	ruleTypeDuplicate:      {"type-duplicate", false, "A namespace defines a type twice."},
	ruleTypeCycle:          {"type-cycle", false, "A type extends itself."},
	ruleTypeKind:           {"type-kind", false, "A group type extends a dataset type, or the reverse."},
	ruleTypeListed:         {"type-listed", true, "A group type is included under datasets, or the reverse."},
	ruleTypeNested:         {"type-nested", true, "A type is defined inside another."},
	ruleTypeShadowed:       {"type-shadowed", true, "A type has the name of an imported one."},
	ruleTypeEndless:        {"type-endless", true, "A type must contain itself."},
	ruleQuantityInvalid:    {"quantity-invalid", false, "A quantity is none of the language's."},
	ruleQuantityNamed:      {"quantity-named", false, "A member with a fixed name may occur more than once."},
	ruleQuantityUnused:     {"quantity-unused", true, "A quantity stands on a top-level definition."},
	ruleDTypeUnknown:       {"dtype-unknown", false, "A dtype is none of the language's."},
	ruleDTypeCompound:      {"dtype-compound", false, "A compound is empty or not flat."},
	ruleDTypeReference:     {"dtype-reference", false, "A reftype is neither object nor region."},
	ruleDTypeBytes:         {"dtype-bytes", true, "The text dtype bytes seems meant for raw data."},
	ruleDTypeObject:        {"dtype-object", true, "The dtype object names no target type."},
	ruleBinaryValue:        {"binary-value", false, "A binary member has a fixed or default value."},
	ruleBinaryField:        {"binary-field", false, "A binary member of a compound has no fixed size."},
	ruleNumpyInvalid:       {"numpy-invalid", false, "A dtype_numpy is no real type, or one that Go cannot hold."},
	ruleNumpyMismatch:      {"numpy-mismatch", false, "A dtype_numpy contradicts the dtype."},
	ruleShapeInvalid:       {"shape-invalid", false, "A shape or dims is malformed."},
	ruleShapeRank:          {"shape-rank", false, "A shape and its dims differ in length."},
	ruleShapeDims:          {"shape-dims", true, "The dims do not line up with the alternative shapes."},
	ruleShapeEmpty:         {"shape-empty", true, "A shape has a length of 0."},
	ruleValueType:          {"value-type", false, "A fixed or default value does not fit the dtype."},
	ruleValueShape:         {"value-shape", false, "A fixed or default value does not fit the shape."},
	ruleValueDefault:       {"value-default", false, "A member has both a fixed and a default value."},
	ruleValueSpelling:      {"value-spelling", true, "A value is written as text where a number is meant, or the reverse."},
	ruleValueNone:          {"value-none", true, "A value or name is Python's `None`."},
	ruleSubtypeKind:        {"subtype-kind", true, "A redefinition turns a member into another kind."},
	ruleSubtypeType:        {"subtype-type", true, "A redefinition includes or targets an unrelated type."},
	ruleSubtypeQuantity:    {"subtype-quantity", true, "A redefinition loosens a quantity."},
	ruleSubtypeDType:       {"subtype-dtype", true, "A redefinition loosens or contradicts a dtype."},
	ruleSubtypeShape:       {"subtype-shape", true, "A redefinition allows a shape that the original does not."},
	ruleSubtypeValue:       {"subtype-value", true, "A redefinition changes a fixed value or name."},
	ruleTableColumn:        {"table-column", true, "A column cannot have a cell for each row."},
	ruleTableIndex:         {"table-index", true, "An index does not suit its column."},
	ruleStockPyNWB:         {"stock-pynwb", true, "PyNWB cannot open, validate or show files that use this."},
}

// survivable lists the errors that hdmf lets into the schemas it caches, and
// that leave a usable model. Nobody can mend a data file's schema, so there they
// are warnings, and the faulty part is left out.
var survivable = []rule{
	ruleKeyMissing, ruleNameInvalid, ruleNameMissing, ruleNameDuplicate, ruleTypeUnknown, ruleTypeDuplicate,
	ruleQuantityInvalid, ruleQuantityNamed, ruleShapeInvalid, ruleShapeRank, ruleValueType, ruleValueDefault,
	ruleDTypeUnknown, ruleDTypeCompound, ruleStructure, ruleNamespaceTypes, ruleValueShape,
}

// isForAuthors reports whether an error stops only those who can mend it. hdmf
// lets these pass, so an imported schema may have them, and is used without the faulty part.
func isForAuthors(id string) bool {
	return id == rules[ruleNamespaceTypes].ID || id == rules[ruleValueShape].ID
}
