# What roceOptimized sets in github.com/Mellanox/nic-configuration-operator.
#
# The operator leaves the ToS at 0, so only applications that choose a DSCP from 24 to 31 are
# lossless. It stores the CNP and ECN values in the firmware's permanent configuration, which a
# profile cannot do; here they are set at run time.

groups:
  roce:
    nics: driver:mlx5_core
    rdma: keep
    cnp: {priority: 6, dscp: 4}  # 4 as in the operator's code; the firmware's default is 48
    trust: dscp
    dscp_map: keep               # or DSCP 4 would move to priority 6
    pfc: [3]
    ecn: all
    roce_mode: keep
    global_pause: keep
    vfs: keep
