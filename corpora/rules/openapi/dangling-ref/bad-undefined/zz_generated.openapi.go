package openapi

import (
	loomv1 "example.com/loom/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	version "k8s.io/apimachinery/pkg/version"
	common "k8s.io/kube-openapi/pkg/common"
	spec "k8s.io/kube-openapi/pkg/validation/spec"
)

func GetOpenAPIDefinitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {
	return map[string]common.OpenAPIDefinition{
		loomv1.Loom{}.OpenAPIModelName(): schema_Loom(ref),
		loomv1.LoomSpec{}.OpenAPIModelName(): schema_object(ref),
		metav1.APIGroup{}.OpenAPIModelName(): schema_object(ref),
		metav1.APIGroupList{}.OpenAPIModelName(): schema_object(ref),
		metav1.APIResourceList{}.OpenAPIModelName(): schema_object(ref),
		metav1.ObjectMeta{}.OpenAPIModelName(): schema_object(ref),
		version.Info{}.OpenAPIModelName(): schema_object(ref),
	}
}

func schema_Loom(ref common.ReferenceCallback) common.OpenAPIDefinition {
	return common.OpenAPIDefinition{
		Schema: spec.Schema{
			SchemaProps: spec.SchemaProps{
				Type: []string{"object"},
				Properties: map[string]spec.Schema{
					"kind": {SchemaProps: spec.SchemaProps{Type: []string{"string"}}},
					"metadata": {SchemaProps: spec.SchemaProps{Ref: ref(metav1.ObjectMeta{}.OpenAPIModelName())}},
					"spec": {SchemaProps: spec.SchemaProps{Ref: ref(loomv1.LoomSpec{}.OpenAPIModelName())}},
					"size": {SchemaProps: spec.SchemaProps{Ref: ref("example.com/other/v1.Size")}}, // expect: warning
				},
			},
		},
		Dependencies: []string{metav1.ObjectMeta{}.OpenAPIModelName(), loomv1.LoomSpec{}.OpenAPIModelName()},
	}
}

func schema_object(ref common.ReferenceCallback) common.OpenAPIDefinition {
	return common.OpenAPIDefinition{Schema: spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{"object"}}}}
}
