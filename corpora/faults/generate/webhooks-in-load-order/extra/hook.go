package extra

// +kubebuilder:webhook:name=extra.example.com,path=/extra,mutating=true,groups=example.com,resources=kilns,verbs=create,versions=v1,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1
