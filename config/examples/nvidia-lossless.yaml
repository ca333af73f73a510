# Lossless RoCE on NVIDIA adapters, with the values on which the scripts in
# github.com/ImperialCollegeLondon/rcs-node-config and github.com/att/netarbiter agree.

tcp_ecn: true
groups:
  roce:
    nics: driver:mlx5_core
    rdma: {priority: 3, tos: 106}  # DSCP 26, ECN-capable
    trust: dscp
    pfc: [3]
    force_tos: true
    cnp: keep
    ecn: keep
    roce_mode: keep
    global_pause: keep
    vfs: keep
