apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  values:
    port: 999999
    podSecurityContext:
      runAsUser: 1000660000
  timeout: 20310405
