# DSCP mode on Intel E810, after the README of Intel's irdma driver. It shows the mapping only,
# and is not a lossless design.
#
# A profile cannot turn off the firmware's LLDP agent, which has to come first, nor set the
# dcqcn_* module parameters of irdma.

groups:
  roce:
    nics: driver:ice
    rdma: {priority: 0, tos: 252}  # DSCP 63
    trust: dscp
    cnp: keep
    pfc: keep
    ecn: keep
    force_tos: keep
    roce_mode: keep
    global_pause: keep
    vfs: keep
    traffic_classes: keep
