// +kubebuilder:object:generate=true
package aliases

type Plain struct{ Count int }

// +kubebuilder:object:generate=false
type Text = string

// +kubebuilder:object:generate=false
type Same = Plain

// +kubebuilder:object:generate=false
type Labels = map[string]string

// +kubebuilder:object:generate=false
type Optional = *Plain

type HoldsAlias struct{ Text Text }

type Uses struct {
	Text     Text
	Same     Same
	Holder   HoldsAlias
	Holders  []HoldsAlias
	Pointer  *Same
	Texts    []Text
	Sames    []Same
	ByName   map[string]Same
	Labels   Labels
	Nested   map[string]Labels
	Indirect *Labels
	Optional Optional
}
