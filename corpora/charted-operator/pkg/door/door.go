package door

type Door struct {
	// +kubebuilder:default=true
	Locks bool `json:"locks,omitempty"`
}
