schema: olm.template.basic
entries:
- {schema: olm.package, name: pumps, defaultChannel: stable}
- schema: olm.channel
  package: pumps
  name: stable
  entries:
  - name: pumps.v1.0.0
  - name: pumps.v1.0.0 # expect: error
- {schema: olm.bundle, image: 'example.com/pumps:1.0.0'}
