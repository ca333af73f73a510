# The profile of rdma-qosd. See rdma-qos.yaml(5) for every key.
#
# As installed it has only comments, and so changes nothing. To use the example,
# remove the first "#" from its lines and put in your own NICs. Then:
#
#   rdma-qosd --check
#   systemctl enable --now rdma-qosd    (after later edits: systemctl reload rdma-qosd)
#   rdma-qosd --query
#
# rdma must be the class that the switches keep lossless: see rdma-qosd --fabric.
# On a host that is tuned already, rdma-qosd --capture prints its profile.
# Further groups can go in /etc/rdma-qos.d/*.yaml.

#groups:
#  gpu:
#    nics: [eth1, eth2]
#    rdma: {priority: 3, dscp: 26}    # ToS 104, PFC and ECN on priority 3
#    cnp: {priority: 6, dscp: 48}
