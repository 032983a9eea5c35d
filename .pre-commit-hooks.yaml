# These two audit the paths in .crdvet.yaml, or else the whole repository: rules across files need more than what is staged.
- id: crdvet
  name: crdvet audit
  description: Audit Kubernetes CRDs, OpenAPI documents and manifests. Builds crdvet with cargo.
  entry: crdvet audit
  language: rust
  files: (\.(ya?ml|json|go|tgz|tpl|helmignore|sh)|(^|/)(go\.(mod|work)|Kustomization|Makefile))$
  pass_filenames: false

- id: crdvet-system
  name: crdvet audit
  description: The same, with the crdvet that is on PATH.
  entry: crdvet audit
  language: system
  files: (\.(ya?ml|json|go|tgz|tpl|helmignore|sh)|(^|/)(go\.(mod|work)|Kustomization|Makefile))$
  pass_filenames: false

# These compare the generated files with the Go types. They run no generator, and need no Go.
- id: crdvet-drift
  name: crdvet drift
  description: Check that the generated files are what the generators make of the Go types. Builds crdvet with cargo.
  entry: crdvet drift
  language: rust
  files: (\.(ya?ml|go|proto|sh)|(^|/)(go\.(mod|work)|Makefile|\.crdvet-imports\.json))$
  pass_filenames: false

- id: crdvet-drift-system
  name: crdvet drift
  description: The same, with the crdvet that is on PATH.
  entry: crdvet drift
  language: system
  files: (\.(ya?ml|go|proto|sh)|(^|/)(go\.(mod|work)|Makefile|\.crdvet-imports\.json))$
  pass_filenames: false

# These write what the project's runs of controller-gen would. pre-commit fails the commit if a file changes.
- id: crdvet-generate
  name: crdvet generate
  description: Write the CRDs, deepcopy methods, roles and webhook configurations. Builds crdvet with cargo.
  entry: crdvet generate
  language: rust
  files: (\.(ya?ml|go|sh)|(^|/)(go\.(mod|work)|Makefile))$
  pass_filenames: false

- id: crdvet-generate-system
  name: crdvet generate
  description: The same, with the crdvet that is on PATH.
  entry: crdvet generate
  language: system
  files: (\.(ya?ml|go|sh)|(^|/)(go\.(mod|work)|Makefile))$
  pass_filenames: false
