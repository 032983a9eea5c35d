apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  values:
    account: 0755 # expect: warning
    commit: 1e3 # expect: warning
    country: NO # expect: warning
    version: 2.0 # expect: warning
    mode: 0755 # expect: warning
