// +k8s:deepcopy-gen=package,register

package legacy

type Included struct{}

// +k8s:deepcopy-gen=false
type Excluded struct{}

// +k8s:deepcopy-gen:nonpointer-interfaces=true
type OtherOption struct{}
