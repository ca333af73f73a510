apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, daemonset.yaml]
# The ConfigMap's name ends in a hash of its files, so an edit is a rolling update. An old ConfigMap
# must stay for as long as a pod uses it, or you may want to roll back to it.
configMapGenerator:
  - name: rdma-qos
    namespace: rdma-qosd
    # Each is a file of /etc/rdma-qos.d. See rdma-qos.yaml(5).
    files: [profile.yaml]
    # An edit in the cluster would reach all nodes at once.
    options: {immutable: true}
images:
  - name: rdma-qosd
    # Where you pushed the image.
    newName: registry.example/rdma-qosd
