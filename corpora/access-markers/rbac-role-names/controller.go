package pottery

// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=list,roleName=lister
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=watch,roleName=manager
// +kubebuilder:rbac:groups="",namespace=shed,roleName=tools,resources=secrets,verbs=get
