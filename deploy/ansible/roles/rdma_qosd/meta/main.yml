galaxy_info:
  author: The rdma-qosd authors
  description: Validate and install the profile of rdma-qosd, and keep the daemon running
  license: Apache-2.0
  min_ansible_version: "2.14"
