package pots

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get

func Count() {}
