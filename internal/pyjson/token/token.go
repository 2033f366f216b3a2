// Package token splits Python's JSON into tokens, without checking it. It is
// apart from package pyjson so that bindings, which only skim cached schemas,
// import no more than this.
package token

import "strings"

// Length returns the length of the token that text starts with: a string with
// its quotes, a word such as a number, or else one byte. A string that is not
// closed ends with its line. text must not be empty.
func Length(text string) int {
	if quote := text[0]; quote == '"' || quote == '\'' {
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case '\n':
				return i
			case quote:
				return i + 1
			}
		}
		return len(text)
	}
	n := 0
	for n < len(text) && InWord(text[n]) {
		n++
	}
	return max(n, 1)
}

// InWord reports whether c can be part of a number or a constant.
func InWord(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '.' || c == '-' || c == '+'
}

// Finite returns text with 0 in place of Python's bare NaN and Infinity, so that
// package encoding/json can read it.
func Finite(text string) []byte {
	out := make([]byte, 0, len(text))
	for text != "" {
		token := text[:Length(text)]
		text = text[len(token):]
		if token == "NaN" || strings.TrimPrefix(token, "-") == "Infinity" {
			token = "0"
		}
		out = append(out, token...)
	}
	return out
}
