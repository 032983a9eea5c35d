package lib

// Part is a struct.
type Part struct {
	Name string `json:"name"`
}

// Alias is another name for it.
// +kubebuilder:validation:XValidation:rule="has(self.name)"
type Alias = Part
