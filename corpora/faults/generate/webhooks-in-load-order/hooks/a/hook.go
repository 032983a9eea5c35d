package a

// +kubebuilder:webhook:name=a.example.com,path=/a,mutating=true,groups=example.com,resources=kilns,verbs=create,versions=v1,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1
