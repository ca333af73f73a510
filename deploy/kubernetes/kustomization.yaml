apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, configmap.yaml, daemonset.yaml]
images:
  - name: rdma-qosd
    # Where you pushed the image.
    newName: registry.example/rdma-qosd
