# The text of /etc/rdma-qos.yaml. null leaves the host's file alone.
rdma_qosd_profile: null

# The text of files in /etc/rdma-qos.d, by name. null removes one; those not named stay.
rdma_qosd_drop_ins: {}

# The host fails unless its NICs are in sync within so many seconds. 0 does not look.
rdma_qosd_wait: 60

# The first host goes alone. Then so many go at a time: a number, or a percentage.
rdma_qosd_batch: 10%

# For a build that was installed elsewhere.
rdma_qosd_directory: /etc
rdma_qosd_program: /usr/sbin/rdma-qosd
