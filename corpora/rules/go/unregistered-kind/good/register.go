package v1

import "k8s.io/apimachinery/pkg/runtime"

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion, &Kiln{}, &KilnList{}, &Wheel{})
	return nil
}
