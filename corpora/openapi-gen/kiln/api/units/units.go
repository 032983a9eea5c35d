// Package units is not among the generator's inputs, so its tags do nothing.
package units

// +enum
// +default="Celsius"
type Scale string

const Celsius Scale = "Celsius"
