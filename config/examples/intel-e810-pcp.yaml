# Lossless RoCE by VLAN priority on Intel E810, after the README of Intel's irdma driver.
# Traffic needs a VLAN tag to carry its priority, which is why --check warns about `trust`.
#
# A profile cannot turn off the firmware's LLDP agent, which has to come first, nor set the
# dcqcn_* module parameters of irdma.

groups:
  roce:
    nics: driver:ice
    rdma: {priority: 2, tos: 8}  # the kernel turns ToS 8 into priority 2
    trust: pcp
    vlan_priority: true  # newer kernels also pass that priority through the VLAN's egress map
    pfc: [2]
    traffic_classes:
      - {share: 0}  # everything else
      - {priorities: [1], share: 0}  # ice allows no gap among its classes
      - {priorities: [2], share: 100}
    cnp: keep
    ecn: keep
    force_tos: keep
    roce_mode: keep
    global_pause: keep
    vfs: keep
