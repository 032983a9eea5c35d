package pottery

// +kubebuilder:webhook:name=a.example.com,path=/a,mutating=true,groups=example.com,resources=kilns,verbs=create,versions=v1,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,serviceName=kiln,serviceNamespace=shed,servicePort=9443
// +kubebuilder:webhook:name=b.example.com,path=/b,mutating=true,groups=example.com,resources=kilns,verbs=create,versions=v1,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,servicePort=0
