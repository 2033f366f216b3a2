// Package save stores a graph of objects.
//
// It first makes a plan: a tree of drafts, one for each group, dataset and link
// that is to be written. The draft of an object that was read starts as its stored
// form, and only the fields that have changed are applied to it. That is how
// unknown members, stored types and the spelling of dates survive. A plan for
// saving in place has drafts only for what has changed and the groups around it,
// unless something is moved or removed.
//
// The plan is checked, as if it were a file, before storage is touched. [Write]
// then builds a new file from it, and [File.Save] commits it to an open one.
package save
