package b

// +kubebuilder:webhook:name=b.example.com,path=/b,mutating=true,groups=example.com,resources=kilns,verbs=create,versions=v1,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1
