# The port settings of IBM Storage Scale's "Enabling RoCE", which asks for jumbo frames and no QoS.
#
# The rest of that guide is not set here: IPv6 enabled, an IPv4 and an IPv6 link-local address on
# each port, a routing table for each port on a shared subnet, and no bond across adapters.

groups:
  storage:
    nics: driver:mlx5_core
    mtu: 9000
    rdma: keep
    cnp: keep
    trust: keep
    pfc: keep
    ecn: keep
    roce_mode: keep
    vfs: keep
