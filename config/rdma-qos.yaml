# The profile of rdma-qosd. See rdma-qos.yaml(5) for every key.
#
# As installed it has only comments, and so changes nothing. To use the example,
# remove the first "#" from its lines and put in your own NICs. Then:
#
#   rdma-qosd --check
#   systemctl enable --now rdma-qosd    (after later edits: systemctl reload rdma-qosd)
#   rdma-qosd --query
#
# The priorities and DSCPs must be those for which the switch is configured: see
# rdma-qosd --fabric. Priority 5 is lossy under every switch preset that we know,
# and rdma: {priority: 3, dscp: 26} suits most.
# Further groups can go in /etc/rdma-qos.d/*.yaml.

#groups:
#  gpu:
#    nics: [eth1, eth2]
#    rdma: {priority: 5}      # DSCP 40, ToS 160, PFC and ECN on priority 5
#    cnp: {priority: 6}       # DSCP 48
#  storage:
#    nics: [eno1, eno2]
#    rdma: {priority: 2}      # DSCP 16, ToS 64, PFC and ECN on priority 2
#    cnp: {priority: 3}       # DSCP 24
