package controller

// +kubebuilder:rbac:groups=example.com,resources=kilns,verbs=get;list;watch

func Reconcile() {}
