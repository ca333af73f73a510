image:
  # Where you pushed the image of deploy/container/Containerfile. Required.
  repository: ""
  # Empty takes the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The profile as text, as in "--set-file profile=rdma-qos.yaml". See rdma-qos.yaml(5).
profile: |
  # Put in your own NICs, and the priority and DSCP for which the switch is configured.
  # Once "rdma-qosd --dry-run" in a pod shows what you expect, change the mode to enforce.
  mode: observe
  groups:
    gpu:
      nics: [eth1, eth2]
      rdma: {priority: 3, dscp: 26}

# The text of further files of the profile, by a name such as storage.yaml.
dropIns: {}

# By default the profile is part of the pod template, so a change to it is a rolling update. With a
# ConfigMap the daemons reload it without a restart, but on all nodes at once, with nothing to stop
# a bad change.
configMap:
  enabled: false
  # Empty takes the DaemonSet's name.
  name: ""
  # false uses a ConfigMap of your own. Its keys then replace profile and dropIns, and it must set
  # metrics_file itself.
  create: true

metrics:
  # Writes rdma-qos.prom for the node exporter's textfile collector. The daemon opens no port.
  enabled: false
  # The node's directory that the exporter reads.
  directory: /var/lib/prometheus/node-exporter

# Empty selects the nodes with the label rdma-qosd=enabled. A node has room for one daemon, so two
# releases must select different nodes.
nodeSelector: {}
affinity: {}
tolerations:
  - operator: Exists
priorityClassName: system-node-critical

resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 256Mi}

# A node's NICs keep their settings while its pod is replaced. maxSurge must stay 0.
updateStrategy:
  type: RollingUpdate
  rollingUpdate:
    # The update stops when this many pods are not ready.
    maxUnavailable: 1
# Longer than the probe needs to fail, so that a setting that does not last stops the update too.
minReadySeconds: 30

# Each probe reads the firmware.
readinessProbe:
  periodSeconds: 10
  timeoutSeconds: 50
  failureThreshold: 2

# Gives the pod every capability and all of the node's devices. Only then can it open /dev/fwctl,
# and write the sysctls of tcp_ecn and source_routing. A hostPath volume alone opens no device.
privileged: false

# Empty names the DaemonSet after the release.
fullnameOverride: ""
podLabels: {}
podAnnotations: {}

# Adds the Namespace with its Pod Security level, for "helm template". "helm install" needs the
# namespace to exist first.
createNamespace: false
