apiVersion: v2
name: rdma-qosd
description: Keeps the RoCE NICs of Kubernetes nodes lossless
type: application
version: 0.3.0
appVersion: 0.3.0
# For appArmorProfile. The suffix admits versions such as 1.30.2-eks.
kubeVersion: ">=1.30.0-0"
keywords: [rdma, roce, pfc, ecn]
