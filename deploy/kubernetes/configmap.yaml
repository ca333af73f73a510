# Generated from the Helm chart by deploy/helm/generate-manifests. Edit the chart, or your own copy.
apiVersion: v1
kind: ConfigMap
metadata:
  name: rdma-qos
  namespace: rdma-qosd
# Each key that ends in .yaml is a file of /etc/rdma-qos.d. See rdma-qos.yaml(5).
# An edit reaches all nodes at once. A running daemon rejects a bad profile and keeps the last good
# one, but a new pod exits with 78.
data:
  profile.yaml: |
    # Put in your own NICs, and the priorities for which the switch is configured.
    # Once "rdma-qosd --dry-run" in a pod shows what you expect, change the mode to enforce.
    mode: observe
    groups:
      gpu:
        nics: [eth1, eth2]
        rdma: {priority: 5}
        cnp: {priority: 6}
