schema: olm.package
name: pumps
defaultChannel: stable
---
schema: olm.channel
package: pumps
name: stable
entries:
- name: pumps.v1.0.0
- name: pumps.v1.1.0
  replaces: pumps.v1.0.0
---
schema: olm.channel
package: pump
name: fast # expect: error
entries: [{name: pumps.v1.1.0}]
---
schema: olm.bundle
package: pumps
name: pumps.v1.0.0
image: example.com/pumps:1.0.0
properties: [{type: olm.package, value: {packageName: pumps, version: 1.0.0}}]
---
schema: olm.bundle
package: pumps
name: pumps.v1.1.0
image: example.com/pumps:1.1.0
properties: [{type: olm.package, value: {packageName: pumps, version: 1.1.0}}]
