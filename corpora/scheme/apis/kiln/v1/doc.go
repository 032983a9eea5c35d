// +k8s:deepcopy-gen=package
// +k8s:conversion-gen=example.com/pottery/apis/kiln
// +k8s:defaulter-gen=TypeMeta
// +groupName=kiln.example.com

package v1
