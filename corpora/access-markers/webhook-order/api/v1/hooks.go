package v1

import _ "example.com/pottery/lib"

// +kubebuilder:webhook:name=d.example.com,path=/d,mutating=true,groups=example.com,resources=kilns,verbs=create,versions=v1,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1
