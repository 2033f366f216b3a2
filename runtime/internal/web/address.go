package web

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// Address is an HTTP or HTTPS URL whose password and query stay private: they
// go to the server, and into no message. A query often is a signature.
type Address struct{ url url.URL }

// Parse checks a URL. The Address can be printed even if there is an error.
func Parse(text string) (Address, error) {
	parsed, err := url.Parse(text)
	if err != nil {
		return Address{url.URL{Opaque: "URL"}}, private(err)
	}
	if parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		err = errors.New("the address must begin with http:// or https:// and name a host")
	}
	return Address{*parsed}, err
}

// String returns the URL without its private parts.
func (a Address) String() string {
	a.url.User, a.url.RawQuery, a.url.Fragment = nil, "", ""
	return a.url.String()
}

// Below returns the address of a path in the folder a, with the same query.
func (a Address) Below(path string) Address {
	escaped := strings.TrimSuffix(a.url.EscapedPath(), "/") + (&url.URL{Path: "/" + path}).EscapedPath()
	// Object stores take a bare plus in a path for a space.
	a.url.RawPath = strings.ReplaceAll(escaped, "+", "%2B")
	a.url.Path = strings.TrimSuffix(a.url.Path, "/") + "/" + path
	return a
}

// Beside returns the address of a path in the folder that holds a, with the same query.
func (a Address) Beside(path string) Address {
	folder := a.url.ResolveReference(&url.URL{Path: "."})
	a.url.Path, a.url.RawPath = folder.Path, folder.RawPath
	return a.Below(path)
}

// Path returns the URL's path, unescaped.
func (a Address) Path() string { return a.url.Path }

var quoted = regexp.MustCompile(` ?"(\\.|[^"\\])*"`)

// private returns an error of net/http or net/url without the URL. They also
// quote what the server sent, such as a bad Location, which may repeat the query.
func private(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if quoted.MatchString(err.Error()) {
		return errors.New(quoted.ReplaceAllString(err.Error(), ""))
	}
	return err
}
