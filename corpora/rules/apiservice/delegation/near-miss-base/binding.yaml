apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pumps-auth-reader
  namespace: system
roleRef: {kind: Role, name: extension-apiserver-authentication-reader}
subjects:
- {kind: ServiceAccount, name: pumps, namespace: pumps}
