# Broadcom adapters with the priorities and DSCPs of Juniper's validated design for AI data centres
# ("DCQCN configuration for RDMA traffic on NICs"), and the rest as Broadcom's bnxt_setupcc.sh sets
# it from those. ECN is on by default; Broadcom has one switch for the whole device.

groups:
  roce:
    nics: driver:bnxt_en
    rdma: {priority: 3, tos: 104}  # DSCP 26
    cnp: {priority: 7, dscp: 48}
    trust: dscp
    pfc: [3]
    roce_mode: v2
    global_pause: off
    traffic_classes:
      - {share: 50}                      # everything else
      - {priorities: [3], share: 50}     # RoCE must be TC 1
      - {priorities: [7], strict: true}  # CNP must be TC 2
    dcqcn:
      bnxt: {cc_mode: 1}
    force_tos: keep
    vfs: keep
