name: Pump policies
crd: crd.yaml
policies: [policy.yaml, guard.yaml]
user: alice
authorizer: Deny
tests:
  onCreate:
  - name: refuses more litres than the parameter allows
    initialFile: pump.yaml
    expectedError: at most 50 litres
  onDelete:
  - name: keeps a pump that is not drained
    initialFile: pump.yaml
    expectedError: drain the pump first
  - name: lets an engineer delete it
    initialFile: pump.yaml
    user: {username: bob, groups: [engineers]}
    accepted: true
  - name: lets anyone delete it who may drain it
    initialFile: pump.yaml
    authorizer: [{verb: drain, resource: pumps}]
    accepted: true
