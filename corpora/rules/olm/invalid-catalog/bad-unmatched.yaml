schema: olm.package
name: pumps
defaultChannel: fast # expect: error
---
schema: olm.channel
package: pumps
name: stable
entries:
- name: pumps.v1.0.0
- name: pumps.v1.1.0 # expect: error
  replaces: pumps.v1.0.0
  skipRange: '>=1.0 <1.1' # expect: error
---
schema: olm.bundle
package: pumps
name: pumps.v1.0.0
image: example.com/pumps:1.0.0
properties: [{type: olm.package, value: {packageName: pumps, version: 1.0.0}}]
---
schema: olm.bundle
package: pumps
name: pumps.v1.2.0 # expect: error
image: example.com/pumps:1.2.0
properties: [{type: olm.package, value: {packageName: pumps, version: 1.2.0}}]
