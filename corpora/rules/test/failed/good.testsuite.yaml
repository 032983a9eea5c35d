name: Pump
crd: crd.yaml
tests:
  onCreate:
  - name: too many litres
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, litres: 101}
    expectedError: less than or equal to 100
