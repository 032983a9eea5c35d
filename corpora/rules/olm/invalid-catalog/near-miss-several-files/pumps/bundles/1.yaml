schema: olm.bundle
package: pumps
name: pumps.v1.1.0
image: example.com/pumps:1.1.0
properties: [{type: olm.package, value: {packageName: pumps, version: 1.1.0}}]
