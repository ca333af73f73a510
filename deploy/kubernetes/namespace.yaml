apiVersion: v1
kind: Namespace
metadata:
  name: rdma-qosd
  labels:
    # The stricter levels forbid the host's network and hostPath volumes.
    pod-security.kubernetes.io/enforce: privileged
