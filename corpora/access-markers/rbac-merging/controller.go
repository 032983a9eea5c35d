package pottery

// +kubebuilder:rbac:groups=example.com,resources=kilns,verbs=watch;get;get
// +kubebuilder:rbac:groups=example.com,resources=kilns;glazes,verbs=list
// +kubebuilder:rbac:groups=example.com,resources={glazes, pots},verbs={get,watch,"list"}
// +kubebuilder:rbac:groups=example.com,resources=kilns/status,verbs=*;get
//+kubebuilder:rbac:groups=core,resources=secrets,verbs=get
// +kubebuilder:rbac:groups="",resources=secrets,verbs=list
// +kubebuilder:rbac:groups=apps;core,resources=events,verbs=create
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=delete
// +kubebuilder:rbac:groups=batch.example.com,resources=jobs,verbs=delete
// +kubebuilder:rbac:groups=batch,resources=jobs,resourceNames="fire:now";10;"on",verbs=patch
// +kubebuilder:rbac:groups=,resources=nodes,verbs=proxy
// +kubebuilder:rbac:groups=*,resources=*,verbs=
// +kubebuilder:rbac:urls=/metrics,verbs=get
// +kubebuilder:rbac:urls=/healthz;/apis/*,verbs=get

// +kubebuilder:rbac:groups=coordination.k8s.io,namespace=workshop,resources=leases,verbs=get
// +kubebuilder:rbac:groups=coordination.k8s.io,namespace="shed",resources=leases,verbs=update

// Reconciler fires kilns.
// +kubebuilder:rbac:groups=example.com,resources=uncollected,verbs=get
type Reconciler struct{}
