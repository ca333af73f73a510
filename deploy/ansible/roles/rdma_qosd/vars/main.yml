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

# Under "serial" the role runs once for each part of the play, which still has only one first host.
_rdma_qosd_goes_first: >-
  {{ ansible_play_hosts_all[:ansible_play_hosts_all.index(inventory_hostname)] | map('extract', hostvars)
     | selectattr('_rdma_qosd_done', 'defined') | selectattr('_rdma_qosd_done') | first is undefined }}

# Empty unless the host holds the change.
_rdma_qosd_holders: >-
  {% if _rdma_qosd_waited.stdout | default('') -%}
  {% for nic in (_rdma_qosd_waited.stdout | from_json).nics if nic.held_by -%}
  {{ nic.name }} is held by {{ nic.held_by }}{{ '' if loop.last else '; ' }}
  {%- else %}see rdma-qosd --query{% endfor %}
  {%- endif %}
_rdma_qosd_holding: >-
  {{ dict(_rdma_qosd_hosts | zip(_rdma_qosd_hosts | map('extract', hostvars, 'rdma_qosd_held')))
     | dict2items | selectattr('value') | list }}
