# The text of /etc/rdma-qos.yaml. null leaves the host's file alone. As text, it keeps its comments,
# and an error has its line number. To go back, run the play with the old text.
rdma_qosd_profile: null

# The text of files in /etc/rdma-qos.d, by name. null removes one; those not named stay, so that each
# team's play can own one file. They are validated together with the other teams' files.
rdma_qosd_drop_ins: {}

# The host fails unless its NICs are in sync within so many seconds. 0 does not look, and nor does
# "mode: observe". After the first host, a held change counts as success: the host keeps the files, is
# listed at the end, and has the holder in its fact rdma_qosd_held, which is otherwise empty.
# When building an image, "--skip-tags rdma_qosd_service" leaves out both the unit and this wait.
# "changed" counts files and the unit; what the daemon changed on the NICs is in the journal.
rdma_qosd_wait: 60

# The first host goes alone. Then so many go at a time: a number, or a percentage.
# Every host steps through every batch. For hundreds of small batches, set this to 100%, and give the
# play "serial" and "max_fail_percentage: 0".
rdma_qosd_batch: 10%

# For a build that was installed elsewhere.
rdma_qosd_directory: /etc
rdma_qosd_program: /usr/sbin/rdma-qosd
