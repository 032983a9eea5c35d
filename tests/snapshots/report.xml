<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="crdvet audit" tests="2" failures="1">
  <testsuite name="corpora/outages/realms.yaml" tests="1" failures="1" errors="0">
    <testcase name="status/condition-status-type realms.example.com v1 status.conditions[*].status" classname="corpora/outages/realms.yaml" file="corpora/outages/realms.yaml" line="32">
      <failure message="`status.conditions[*].status` is a boolean" type="status/condition-status-type">`status.conditions[*].status` is a boolean: once it is set, kstatus fails with &quot;unrecognized type: string&quot;, so Flux and Helm 4's `--wait` see the status Unknown until they time out
help: declare `type: string`, and have the controller write &quot;True&quot;, &quot;False&quot; or &quot;Unknown&quot;</failure>
    </testcase>
  </testsuite>
  <testsuite name="corpora/outages/release.yaml" tests="1" failures="0" errors="0">
    <testcase name="yaml/lossy-scalar HelmRelease/shop spec.values.image.tag" classname="corpora/outages/release.yaml" file="corpora/outages/release.yaml" line="9">
      <system-out>warning: `1.20` arrives as the number `1.2`: kubectl and Helm read YAML 1.1, so whatever uses this value never sees what was typed
help: write `&quot;1.20&quot;` for the text, or `1.2` for the number</system-out>
    </testcase>
  </testsuite>
</testsuites>
