version: 1
paths: [../../outages]
exclude: [drafts/]
schemas: [../../testing/crd.yaml]
baseline: baseline.json
kubernetes: 1.30-1.34
fail-on: warning
pedantic: false
rules:
  yaml: off
  status/missing-subresource: error
ignore:
- rule: status/observed-generation-type
  subject: rollouts.*
  version: v1
  field: status.observedGeneration
  reason: It is a hash in this API.
