# A DSCP outside its priority's usual range, as on the ConnectX-7 GPU host described in
# github.com/NVIDIA/nccl/issues/2383.
#
# That report gives only the forced ToS; a profile sets the default ToS to the same value.

groups:
  roce:
    nics: driver:mlx5_core
    rdma: {priority: 5, tos: 236}  # DSCP 59; ECN is on for this priority
    trust: dscp
    dscp_map: {default: 0}
    pfc: [5]
    force_tos: true
    cnp: keep
    roce_mode: keep
    global_pause: keep
    vfs: keep
