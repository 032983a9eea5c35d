// +k8s:protobuf-gen=package
package v1
