# Prometheus alert rules for rdma-qosd's metrics_file.
groups:
  - name: rdma-qos
    rules:
      # Not for a held change. With "unless", a daemon that lacks the metrics of holds still alerts.
      - alert: RdmaQosDrift
        expr: >-
          (rdma_qos_port_in_sync == 0 unless rdma_qos_port_held == 1)
          or (rdma_qos_vfs_in_sync < rdma_qos_vfs unless rdma_qos_vfs_in_sync + rdma_qos_vfs_held >= rdma_qos_vfs)
          or rdma_qos_setting_in_sync{interface=""} == 0
          or rdma_qos_group_complete == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }}: {{ or $labels.interface $labels.setting $labels.group "a VF" }} is not as the profile says'
          description: rdma-qosd --query gives the reason and the remedy.

      # A hold ends with its job, but a storage port is never idle.
      - alert: RdmaQosChangeHeld
        expr: rdma_qos_port_held == 1 or rdma_qos_vfs_held > 0
        for: 1h
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.instance }}: a change waits until {{ or $labels.interface "a VF" }} is free'
          description: rdma-qosd --health names the holder. On a drained host, run rdma-qosd --once --now.

      # A contested setting is right for a moment after each repair, which must not end the alert.
      # A repair that disturbs nothing is always made, so such a fight shows only in the count.
      - alert: RdmaQosContested
        expr: max_over_time(rdma_qos_contested_settings[10m]) > 0 or increase(rdma_qos_repairs_total[10m]) > 20
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }}: something else keeps changing {{ or $labels.interface "a host setting" }}'
          description: rdma-qosd --query names the suspects.

      # The file outlives the daemon. The second half is for a file that has gone from a live host.
      - alert: RdmaQosDaemonSilent
        expr: >-
          time() - rdma_qos_last_pass_timestamp_seconds > 3 * rdma_qos_check_interval_seconds + 120
          or (max_over_time(rdma_qos_last_pass_timestamp_seconds[1d])
              unless rdma_qos_last_pass_timestamp_seconds)
          and on (job, instance) up == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }}: rdma-qosd has stopped reporting, so its other metrics are stale'
          description: See systemctl status rdma-qosd.

      # The daemon judges each check over a minute, and holds a finding for a minute more.
      # The levels are 1 for WARN, 2 for UNKNOWN and 3 for FAIL.
      - alert: RdmaQosUnfit
        expr: rdma_qos_health_check{check!~"pause_storm|pause_tx"} == 3
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }}: {{ or $labels.interface "the host" }} fails the {{ $labels.check }} check'
          description: rdma-qosd --health --verbose gives the reason.

      # Only for the host that causes it. Its victims raise RdmaQosPaused.
      - alert: RdmaQosPauseStorm
        expr: >-
          max_over_time(rdma_qos_health_check{check="pause_storm"}[5m]) > 0
          or max_over_time(rdma_qos_health_check{check="pause_tx"}[5m]) == 3
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }}: pause storm from {{ $labels.interface }}'
          description: This host is not draining the port, and holds up the fabric.

      - alert: RdmaQosPaused
        expr: rdma_qos_health_check{check=~"pause_rx|pause_tx"} == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }}: {{ $labels.interface }} is paused for long, {{ $labels.check }}'
          description: With pause_tx this host is slow to drain the port; with pause_rx the fabric holds it back.

      - alert: RdmaQosDiscards
        expr: max_over_time(rdma_qos_health_check{check="discards"}[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }}: {{ $labels.interface }} discards on a lossless priority'
          description: Run rdma-qosd --doctor --switch.

      - alert: RdmaQosLoss
        expr: rdma_qos_health_check{check="loss"} > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }}: {{ $labels.interface }} loses more RDMA packets than its group allows'
          description: Run rdma-qosd --doctor --switch.

      - alert: RdmaQosUnreadable
        expr: rdma_qos_port_status{status="unreadable"} == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }}: the settings of {{ $labels.interface }} cannot be read'
          description: rdma-qosd --query gives the reason and the remedy.

      - alert: RdmaQosProfileRejected
        expr: rdma_qos_profile_reload_success == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }}: the edited profile was rejected'
          description: rdma-qosd --check shows the mistake.
