schema: olm.package
name: pumps
defaultChannel: stable
