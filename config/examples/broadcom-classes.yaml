# Traffic classes and further DSCPs on Broadcom adapters, after the example in the README of
# Broadcom's bnxt_re driver.
#
# The README gives TC 0 10% and has four more ETS classes; here TC 0 takes their shares too.
# It leaves the default ToS alone, which a profile that names the RDMA DSCP cannot do.

groups:
  roce:
    nics: driver:bnxt_en
    rdma: {priority: 5, dscp: 59}
    cnp: {priority: 6, dscp: 49}
    trust: dscp
    dscp_map: {54: 6, 55: 6}
    pfc: [5]
    traffic_classes:
      - {share: 50}                      # everything else
      - {priorities: [5], share: 50}     # RoCE must be TC 1
      - {priorities: [6], strict: true}  # CNP must be TC 2
    ecn: keep
    force_tos: keep
    roce_mode: keep
    global_pause: keep
    vfs: keep
