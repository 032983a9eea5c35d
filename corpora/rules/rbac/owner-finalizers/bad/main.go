package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "example.com/plumbing/api/v1"
)

func main() {
	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	reconcile(context.Background(), mgr.GetClient())
}

func reconcile(ctx context.Context, c client.Client) {
	pump, valve := &v1.Pump{}, &corev1.Secret{}
	c.Get(ctx, client.ObjectKey{Name: "main"}, pump)
	controllerutil.SetControllerReference(pump, valve, c.Scheme()) // expect: warning
	c.Update(ctx, pump)
}
