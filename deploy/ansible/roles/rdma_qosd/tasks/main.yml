- name: Check the variables
  ansible.builtin.assert:
    that:
      - rdma_qosd_profile is none or rdma_qosd_profile is string
      - rdma_qosd_drop_ins is mapping
      - rdma_qosd_drop_ins.values() | reject('none') | reject('string') | list == []
      - rdma_qosd_drop_ins | reject('match', '[A-Za-z0-9_][A-Za-z0-9_.-]*[.]yaml(?!\\n)$') | list == []
      - rdma_qosd_wait | string is match('[0-9]+$')
    fail_msg: >-
      rdma_qosd_profile and each value of rdma_qosd_drop_ins must be null or text (write "|" after
      the key), a drop-in must have a plain name such as storage.yaml, and rdma_qosd_wait must be
      a number of seconds.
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

- name: Write the files
  ansible.builtin.copy:
    # Without the filter, a profile in JSON would be parsed and written anew.
    content: "{{ item.value | string }}"
    dest: "{{ rdma_qosd_directory }}/{{ item.key }}"
    mode: "0644"
  loop: "{{ _rdma_qosd_files | rejectattr('value', 'none') | list }}"
  loop_control:
    label: "{{ item.key }}"
  register: _rdma_qosd_written

- name: Remove drop-ins
  ansible.builtin.file:
    path: "{{ rdma_qosd_directory }}/{{ item.key }}"
    state: absent
  loop: "{{ _rdma_qosd_files | selectattr('value', 'none') | list }}"
  loop_control:
    label: "{{ item.key }}"
  register: _rdma_qosd_removed

# Not a handler, which would run after the wait. "reloaded" also starts a daemon that is stopped.
- name: Run the daemon with these files
  ansible.builtin.systemd:
    name: rdma-qosd.service
    enabled: true
    state: "{{ 'reloaded' if _rdma_qosd_written is changed or _rdma_qosd_removed is changed else 'started' }}"
  tags: rdma_qosd_service

- name: Wait until the NICs are in sync
  ansible.builtin.command:
    argv: ["{{ rdma_qosd_program }}", --wait, "{{ rdma_qosd_wait }}"]
  changed_when: false
  when: rdma_qosd_wait | int > 0
  tags: rdma_qosd_service
