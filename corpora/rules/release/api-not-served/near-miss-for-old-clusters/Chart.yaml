apiVersion: v2
name: pumps
kubeVersion: "<1.25.0-0"
version: 1.0.0
