# Each file that the role writes or removes: `key` is its relative path, `value` its text or null.
_rdma_qosd_files: >-
  {{ ([] if rdma_qosd_profile is none else [{'key': 'rdma-qos.yaml', 'value': rdma_qosd_profile}])
     + dict(rdma_qosd_drop_ins | map('regex_replace', '^', 'rdma-qos.d/')
            | zip(rdma_qosd_drop_ins.values())) | dict2items }}
