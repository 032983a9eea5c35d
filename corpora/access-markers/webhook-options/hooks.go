package pottery

// +kubebuilder:webhook:path=/validate-kiln,mutating=false,failurePolicy=FAIL,sideEffects=noneOnDryRun,groups=core;example.com,resources=kilns;kilns/status,verbs=update;Create;*;fire,versions=v2;v1,name=z.example.com,admissionReviewVersions={v1,v1beta1},reinvocationPolicy=Never,timeoutSeconds=0
// +kubebuilder:webhook:url="https://example.com:8443/a",mutating=false,failurePolicy=later,matchPolicy=exact,sideEffects=None,groups=,resources=*,verbs=,versions=*,name=a.example.com,admissionReviewVersions=v1,timeoutSeconds=30,webhookVersions=v1;v1
// +kubebuilder:webhook:path=/mutate--v1-pod,mutating=true,failurePolicy=ignore,matchPolicy=Equivalent,sideEffects=None,groups="",resources=pods,verbs=delete;connect,versions=v1,name=m.example.com,admissionReviewVersions=v1,reinvocationPolicy=ifneeded
// +kubebuilder:webhook:path=/b,mutating=true,failurePolicy="",sideEffects=None,groups="",resources=pods,verbs=create,versions=v1,name=b.example.com,admissionReviewVersions=v1,reinvocationPolicy=often
// +kubebuilder:webhookconfiguration:mutating=true,name=glazing
// +kubebuilder:webhookconfiguration:mutating=false
