# Lossy RoCE on NVIDIA adapters, after doRoCE.sh --lossy_buf in github.com/NVIDIA/doroce-linux.
#
# A profile cannot express the script's adaptive retransmission, transmit window and slow restart,
# nor its NCCL settings (traffic class 106, GID index 3). Its single shared buffer is left out,
# as `buffers` needs a size.

groups:
  roce:
    nics: driver:mlx5_core
    rdma: {priority: 3, tos: 106}  # DSCP 26; also forced, where the driver can
    trust: dscp
    pfc: off
    cnp: keep
    ecn: keep
    roce_mode: keep
    global_pause: keep
    vfs: keep
