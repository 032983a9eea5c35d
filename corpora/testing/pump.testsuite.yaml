name: Pump
crd: crd.yaml
tests:
  onCreate:
  - name: gets its defaults
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north}
    expected: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, litres: 10}
      status: {observedGeneration: -1}
  - name: refuses too many litres
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, litres: 101}
    expectedError: should be less than or equal to 100
  - name: is not ready before a controller has seen it
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north}
    expectedHealth: InProgress
  onUpdate:
  - name: keeps its site
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north}
    updated: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: south}
    expectedError: site is immutable
  - name: refuses a negative count
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north}
    updated: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north}
      status: {pumped: -1}
    expectedStatusError: should be greater than or equal to 0
  - name: forgives a value from before the bound
    initialCRDPatches:
    - op: remove
      path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/litres/maximum
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, litres: 500}
    updated: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, litres: 500, mode: Steady}
    expected: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, litres: 500, mode: Steady}
      status: {observedGeneration: -1}
