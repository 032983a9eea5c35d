package controller

// +kubebuilder:rbac:groups=example.com,resources=pumps,verbs=get;list;watch;update

func Reconcile() {}
