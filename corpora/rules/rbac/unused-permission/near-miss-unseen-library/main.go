package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.org/drain"
)

func main() {
	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	reconcile(context.Background(), mgr.GetClient())
}

func reconcile(ctx context.Context, c client.Client) {
	c.Get(ctx, client.ObjectKey{Name: "valve"}, &corev1.Secret{})
	drain.Node(ctx, c)
}
