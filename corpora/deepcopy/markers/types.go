package markers

// +kubebuilder:object:root=true

// Apart has its marker above its doc comment.
type Apart struct{}

// +kubebuilder:object:root=true
type Rows []Apart

//+kubebuilder:object:root:=true
type Colon struct{}

// +kubebuilder:object:generate=true

type Enabled struct{}

// +kubebuilder:object:root=true
// +kubebuilder:object:generate=false
type Disabled struct{}

// +kubebuilder:object:generate=true
// +kubebuilder:object:generate=false
type FirstWins struct{}

// +kubebuilder:object:generate:true
type Misspelt struct{}

// +k8s:deepcopy-gen=true

type Legacy struct{}

// +k8s:deepcopy-gen:interfaces=example.com/pottery.Other
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type LegacyObject struct{}

// +k8s:deepcopy-gen=package

type NotThePackage struct{}

type Unmarked struct{}
