package document

import (
	"strings"

	"github.com/goccy/go-yaml/token"
)

// guardText refuses, before the lexer runs, a text with far too many values.
func guardText(text string) *Problem {
	marks := 0
	for _, mark := range []string{"\n", ",", ": ", "- ", "[", "{", "]", "}", "? ", "&", "*", "!", `"`, "'"} {
		marks += strings.Count(text, mark)
	}
	if marks > 2*MaxValues {
		return limit(Place{}, tooManyValues, MaxValues)
	}
	return nil
}

// level is a mapping or list that is still open.
type level struct {
	// column is where its keys or dashes start, or 0 in flow style.
	column int
	list   bool
	keys   int
}

// guardTokens applies the limits ahead of the parser, whose time and memory are
// quadratic in the nesting and in the width of a mapping.
func guardTokens(tokens token.Tokens) *Problem {
	open := []level{{}}
	// properties counts the tags and anchors in a row, each of which nests the next.
	flow, values, properties := 0, 0, 0
	var key *token.Token
	for _, tk := range tokens {
		if tk.Type == token.TagType || tk.Type == token.AnchorType || tk.Type == token.AliasType {
			properties++
		} else if p := tk.PreviousType(); p != token.AnchorType && p != token.AliasType {
			properties = 0
		}
		switch tk.Type {
		case token.SequenceStartType, token.MappingStartType:
			open = append(open, level{list: tk.Type == token.SequenceStartType})
			flow++
			values++
		case token.SequenceEndType, token.MappingEndType:
			if flow > 0 {
				open = open[:len(open)-1]
				flow--
			}
		case token.SequenceEntryType, token.MappingKeyType:
			if flow == 0 {
				open = enter(open, level{column: tk.Position.Column, list: tk.Type == token.SequenceEntryType})
			}
			if tk.Type == token.MappingKeyType {
				open[len(open)-1].keys++
			}
		case token.MappingValueType:
			if key == nil || key.Position.Line != tk.Position.Line {
				key = tk
			}
			if len(key.Value) > MaxKeyLen && (flow > 0 || startsLine(key)) {
				return limit(placeOf(key), keyTooLong, MaxKeyLen)
			}
			if flow == 0 {
				open = enter(open, level{column: keyColumnOf(key)})
				open[len(open)-1].keys++
			}
		case token.CollectEntryType:
			if top := &open[len(open)-1]; !top.list {
				top.keys++
			}
		case token.CommentType:
		default:
			key = tk
			values++
		}
		switch {
		case len(open)+properties > MaxDepth:
			return limit(placeOf(tk), tooDeep, MaxDepth)
		case open[len(open)-1].keys > MaxKeys:
			return limit(placeOf(tk), tooWide, MaxKeys)
		case values > MaxValues:
			return limit(placeOf(tk), tooManyValues, MaxValues)
		}
	}
	return nil
}

// keyColumnOf returns where a key starts, its anchor or tag included.
func keyColumnOf(key *token.Token) int {
	const mostTokens = 3 // a tag, and the two tokens of an anchor
	for range mostTokens {
		p := key.Prev
		if p == nil || p.Position.Line != key.Position.Line || p.Indicator == token.BlockStructureIndicator {
			break
		}
		key = p
	}
	return key.Position.Column
}

// startsLine reports whether tk is a key rather than a value with a colon in it.
func startsLine(tk *token.Token) bool {
	return tk.Prev == nil || tk.Prev.Type != token.MappingValueType || tk.Prev.Position.Line != tk.Position.Line
}

// enter closes the block collections that l ends, and opens l unless it goes on
// with the innermost one. A list may start in the column of its parent's keys.
func enter(open []level, l level) []level {
	for {
		switch top := open[len(open)-1]; {
		case top.column > l.column, top.column == l.column && top.list && !l.list && len(open) > 1:
			open = open[:len(open)-1]
		case top.column == l.column && top.list == l.list:
			return open
		default:
			return append(open, l)
		}
	}
}
