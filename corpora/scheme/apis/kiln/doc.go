// +k8s:deepcopy-gen=package

// Package kiln has the internal types.
package kiln
