- name: Check the variables
  ansible.builtin.assert:
    that:
      - rdma_qosd_profile is none or rdma_qosd_profile is string
      - rdma_qosd_drop_ins is mapping
      - rdma_qosd_drop_ins.values() | reject('none') | reject('string') | list == []
      - rdma_qosd_drop_ins | reject('match', '[A-Za-z0-9_][A-Za-z0-9_.-]*[.]yaml(?!\\n)$') | list == []
      - rdma_qosd_wait | string is match('[0-9]+$')
      - rdma_qosd_batch | string is match('[1-9][0-9]*%?$')
    fail_msg: >-
      rdma_qosd_profile and each value of rdma_qosd_drop_ins must be null or text (write "|" after
      the key), a drop-in must have a plain name such as storage.yaml, rdma_qosd_wait must be a
      number of seconds, and rdma_qosd_batch a number of hosts or a percentage.
    quiet: true

# The "validate" of the copy module would see each file by itself, and miss a group defined twice.
- name: Validate the files as they will be
  ansible.builtin.shell:
    cmd: "{{ lookup('ansible.builtin.file', 'check-candidate') }}"
    stdin: |-
      {% for file in _rdma_qosd_files %}
      {{ 'remove' if file.value is none else 'write' }} {{ file.key }} {{ (file.value or '') | b64encode }}
      {% endfor %}
  environment:
    DIRECTORY: "{{ rdma_qosd_directory }}"
    PROGRAM: "{{ rdma_qosd_program }}"
    PREVIEW: "{{ 'yes' if ansible_check_mode else 'no' }}"
  check_mode: false
  changed_when: false
  register: _rdma_qosd_candidate

- name: Show the warnings, and in check mode what would change on the NICs
  ansible.builtin.debug:
    msg: "{{ _rdma_qosd_candidate.stdout_lines }}"
  when: _rdma_qosd_candidate.stdout != ''

- name: Put the hosts in order
  ansible.builtin.set_fact:
    _rdma_qosd_hosts: "{{ ansible_play_batch }}"
    _rdma_qosd_done: false
    rdma_qosd_held: ''

# Every host includes every batch, which keeps the batches in order.
- name: Roll out
  ansible.builtin.include_tasks: batch.yml
  loop: "{{ _rdma_qosd_batches }}"
  loop_control:
    loop_var: _rdma_qosd_batch_hosts
    label: "{{ _rdma_qosd_batch_hosts | length }} from {{ _rdma_qosd_batch_hosts[0] }}"

- name: List the hosts that hold the change, and will apply it by themselves
  ansible.builtin.debug:
    msg: "{{ _rdma_qosd_holding | items2dict }}"
  run_once: true
  when: _rdma_qosd_holding | length > 0
