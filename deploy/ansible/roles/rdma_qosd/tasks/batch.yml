- name: Prepare a batch
  when: inventory_hostname in _rdma_qosd_batch_hosts
  block:
    - name: Stop if a host of an earlier batch has failed
      ansible.builtin.assert:
        that: >-
          _rdma_qosd_hosts[:_rdma_qosd_hosts.index(_rdma_qosd_batch_hosts[0])]
          | map('extract', hostvars, '_rdma_qosd_done') is all
        fail_msg: A host of an earlier batch has failed, so this one was not changed.
        quiet: true

    - name: Remember the files as they are
      ansible.builtin.shell:
        cmd: "{{ lookup('ansible.builtin.file', 'list-files') }}"
        chdir: "{{ rdma_qosd_directory }}"
        stdin: "{{ _rdma_qosd_files | map(attribute='key') | join('\n') }}"
      changed_when: false
      register: _rdma_qosd_previous

- name: Change a batch
  when: inventory_hostname in _rdma_qosd_batch_hosts
  block:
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

    - name: Wait until the NICs are in sync, or hold the change
      ansible.builtin.shell:
        cmd: "{{ lookup('ansible.builtin.file', 'await-nics') }}"
      environment:
        PROGRAM: "{{ rdma_qosd_program }}"
        WAIT: "{{ rdma_qosd_wait }}"
        WAIT_FOR_HOLD: "{{ 'yes' if _rdma_qosd_goes_first | bool else 'no' }}"
      changed_when: false
      when: rdma_qosd_wait | int > 0
      register: _rdma_qosd_waited
      tags: rdma_qosd_service

    # Left in place, a change that no host has tried would land later, with nobody watching.
    - name: Stop if the first host only holds the change
      ansible.builtin.fail:
        msg: >-
          The first host must show that the change works, but it is busy: {{ _rdma_qosd_holders }}.
          Drain it, raise rdma_qosd_wait, or put an idle host first, as with "hosts: IDLE_HOST,GROUP".
      when: _rdma_qosd_goes_first | bool and _rdma_qosd_holders is truthy

    - name: Let the next batch begin
      ansible.builtin.set_fact:
        _rdma_qosd_done: true
        rdma_qosd_held: "{{ _rdma_qosd_holders or '' }}"

  rescue:
    - name: Put the previous files back
      ansible.builtin.shell:
        cmd: "{{ lookup('ansible.builtin.file', 'put-back') }}"
        chdir: "{{ rdma_qosd_directory }}"
        stdin: "{{ _rdma_qosd_previous.stdout | default('') }}"
      register: _rdma_qosd_put_back
      changed_when: _rdma_qosd_put_back.stdout != ''

    - name: Run the daemon with the previous files
      ansible.builtin.systemd:
        name: rdma-qosd.service
        state: reloaded
      when: _rdma_qosd_put_back is changed
      tags: rdma_qosd_service

    - name: Fail this host
      ansible.builtin.fail:
        msg: >-
          The host failed, as shown above.
          {{ 'Its previous files are back.' if _rdma_qosd_put_back is changed else 'No file was changed.' }}
