schema: olm.channel
package: pumps
name: stable
entries:
- name: pumps.v1.0.0
- name: pumps.v1.1.0
  replaces: pumps.v1.0.0
