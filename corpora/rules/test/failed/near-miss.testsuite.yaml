name: Pump
crd: crd.yaml
tests:
  onCreate:
  - name: prunes
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, colour: red}
    expected: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north}
