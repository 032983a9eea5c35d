package hooks

// +kubebuilder:webhook:name=c.example.com,path=/c,mutating=true,groups=example.com,resources=kilns,verbs=create,versions=v1,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1
