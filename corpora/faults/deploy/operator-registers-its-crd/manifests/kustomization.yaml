resources:
- operator.yaml
