# Both audit the paths in .crdvet.yaml, or else the whole repository: rules across files need more than what is staged.
- id: crdvet
  name: crdvet audit
  description: Audit Kubernetes CRDs, OpenAPI documents and manifests. Builds crdvet with cargo.
  entry: crdvet audit
  language: rust
  files: \.(ya?ml|json|go|tgz)$
  pass_filenames: false

- id: crdvet-system
  name: crdvet audit
  description: The same, with the crdvet that is on PATH.
  entry: crdvet audit
  language: system
  files: \.(ya?ml|json|go|tgz)$
  pass_filenames: false
