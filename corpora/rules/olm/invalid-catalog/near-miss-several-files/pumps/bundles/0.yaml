schema: olm.bundle
package: pumps
name: pumps.v1.0.0
image: example.com/pumps:1.0.0
properties: [{type: olm.package, value: {packageName: pumps, version: 1.0.0}}]
