package graph

// These methods reach a field whatever its Go name, for packages table and nwb, which
// work with the bindings of any schema.

// Binding returns the binding of the object's type.
func (s *State) Binding() *Binding { return BindingOf(s.Type()) }

// Values returns what the object's fields hold now.
func (s *State) Values() Record {
	o := s.Object()
	values, _ := new(Writer).Capture(o, BindingOf(o.HDMFType()).Empty)
	return values
}

// Assign sets the field f to a value of the kind that a Record has for it.
func (s *State) Assign(f *Field, value any) {
	o := s.Object()
	o.(fielded).HDMFRead(&Reader{binding: BindingOf(o.HDMFType()), values: Record{{Held: value}}, only: f})
}
