package controller

// +kubebuilder:rbac:groups=example.com.example.com,resources=pumps,verbs=get;list;watch;update

func Reconcile() {}
