# Each file that the role writes or removes: `key` is its relative path, `value` its text or null.
_rdma_qosd_files: >-
  {{ ([] if rdma_qosd_profile is none else [{'key': 'rdma-qos.yaml', 'value': rdma_qosd_profile}])
     + dict(rdma_qosd_drop_ins | map('regex_replace', '^', 'rdma-qos.d/')
            | zip(rdma_qosd_drop_ins.values())) | dict2items }}

_rdma_qosd_batch_size: >-
  {{ ((_rdma_qosd_hosts | length) * (rdma_qosd_batch[:-1] | int) / 100) | round(0, 'ceil') | int
     if rdma_qosd_batch | string is search('%') else rdma_qosd_batch }}
_rdma_qosd_batches: >-
  {{ [_rdma_qosd_hosts[:1]] + _rdma_qosd_hosts[1:] | batch(_rdma_qosd_batch_size | int) | list }}
