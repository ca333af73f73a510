# GPU and storage NICs on priorities of their own, after docs/example/qos/rdma-qos.sh in
# github.com/spidernet-io/spiderpool and the two-group example in its guide.
# PFC and ECN are on for each group's RDMA priority.

tcp_ecn: true
groups:
  gpu:
    nics: [eth1, eth2]
    rdma: {priority: 5, tos: 160}  # DSCP 40
    cnp: {priority: 6, dscp: 48}
    trust: dscp
    force_tos: true
    roce_mode: v2
    global_pause: keep
    vfs: keep
  storage:
    nics: [eno1, eno2]
    rdma: {priority: 2, tos: 64}  # DSCP 16
    cnp: {priority: 3, dscp: 24}
    trust: dscp
    force_tos: true
    roce_mode: v2
    global_pause: keep
    vfs: keep
