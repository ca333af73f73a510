# Generated from the Helm chart by deploy/helm/generate-manifests. Edit the chart, or your own copy.
apiVersion: v1
kind: Namespace
metadata:
  name: rdma-qosd
  labels:
    # The stricter levels forbid the host's network and hostPath volumes.
    pod-security.kubernetes.io/enforce: privileged
