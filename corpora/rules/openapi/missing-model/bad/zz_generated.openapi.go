package openapi

import (
	loomv1 "example.com/loom/api/v1"
	common "k8s.io/kube-openapi/pkg/common"
	spec "k8s.io/kube-openapi/pkg/validation/spec"
)

func GetOpenAPIDefinitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {
	return map[string]common.OpenAPIDefinition{
		loomv1.Loom{}.OpenAPIModelName(): schema_Loom(ref),
		loomv1.LoomSpec{}.OpenAPIModelName(): schema_object(ref),
		"k8s.io/apimachinery/pkg/apis/meta/v1.APIGroup": schema_object(ref),
		"k8s.io/apimachinery/pkg/apis/meta/v1.APIGroupList": schema_object(ref),
		"k8s.io/apimachinery/pkg/apis/meta/v1.APIResourceList": schema_object(ref),
		"k8s.io/apimachinery/pkg/apis/meta/v1.ObjectMeta": schema_object(ref),
		"k8s.io/apimachinery/pkg/version.Info": schema_object(ref), // expect: error
	}
}

func schema_Loom(ref common.ReferenceCallback) common.OpenAPIDefinition {
	return common.OpenAPIDefinition{
		Schema: spec.Schema{
			SchemaProps: spec.SchemaProps{
				Type: []string{"object"},
				Properties: map[string]spec.Schema{
					"kind": {SchemaProps: spec.SchemaProps{Type: []string{"string"}}},
					"metadata": {SchemaProps: spec.SchemaProps{Ref: ref("k8s.io/apimachinery/pkg/apis/meta/v1.ObjectMeta")}},
					"spec": {SchemaProps: spec.SchemaProps{Ref: ref(loomv1.LoomSpec{}.OpenAPIModelName())}},
				},
			},
		},
		Dependencies: []string{"k8s.io/apimachinery/pkg/apis/meta/v1.ObjectMeta", loomv1.LoomSpec{}.OpenAPIModelName()},
	}
}

func schema_object(ref common.ReferenceCallback) common.OpenAPIDefinition {
	return common.OpenAPIDefinition{Schema: spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{"object"}}}}
}
