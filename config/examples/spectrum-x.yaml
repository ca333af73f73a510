# The host QoS of NVIDIA Spectrum-X RA2.1, after github.com/Mellanox/nic-configuration-operator,
# with the ToS that github.com/Mellanox/spectrum-x-operator gives each pod.
#
# This is not a whole Spectrum-X setup. A profile cannot express the programmable congestion control
# that replaces DCQCN, adaptive routing, the gap between packets, or a ToS for each pod.

groups:
  roce:
    nics: driver:mlx5_core
    rdma: {priority: 3, tos: 96}  # DSCP 24; ECN is on for this priority
    cnp: {dscp: 48}               # also sets priority 6, which the source leaves alone
    trust: dscp
    pfc: [3]
    force_tos: true
    roce_mode: keep
    global_pause: keep
    vfs: keep
