# Generated from the Helm chart by deploy/helm/generate-manifests. Edit the chart, or your own copy.
# Put in your own NICs, and the priority and DSCP for which the switch is configured.
# Once "rdma-qosd --dry-run" in a pod shows what you expect, change the mode to enforce.
mode: observe
groups:
  gpu:
    nics: [eth1, eth2]
    rdma: {priority: 3, dscp: 26}
