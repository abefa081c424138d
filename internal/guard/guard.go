// Package guard keeps panics, such as those of a user's component, from
// reaching the caller.
package guard

import "fmt"

// Recover turns a panic into an error that says what was being done. Defer it.
func Recover(what string, err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%s: panic: %v", what, r)
	}
}
