# Prometheus alert rules for rdma-qosd's metrics_file. The rates need a check_interval of 2 minutes
# or less.
groups:
  - name: rdma-qos
    rules:
      - alert: RdmaQosDrift
        expr: >-
          rdma_qos_port_in_sync == 0
          or rdma_qos_vfs_in_sync < rdma_qos_vfs
          or rdma_qos_setting_in_sync{interface=""} == 0
          or rdma_qos_group_complete == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }}: {{ or $labels.interface $labels.setting $labels.group "a VF" }} is not as the profile says'
          description: rdma-qosd --query gives the reason and the remedy.

      # A contested setting is right for a moment after each repair, which must not end the alert.
      - alert: RdmaQosContested
        expr: max_over_time(rdma_qos_contested_settings[10m]) > 0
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

      # Frames are counted only where the driver does not tell how long the pauses lasted.
      - alert: RdmaQosPauseStorm
        expr: >-
          rate(rdma_qos_priority_paused_seconds_total[5m]) > 0.5
          or (rate(rdma_qos_priority_pause_frames_total[5m]) > 10000
              unless rdma_qos_priority_paused_seconds_total)
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }}: pause storm on {{ $labels.interface }}, priority {{ $labels.priority }}, {{ $labels.direction }}'
          description: With tx this host is not draining the port; with rx the fabric is holding it back.

      # Ten events or fewer come from one peer's reboot, and say nothing about a rate.
      - alert: RdmaQosLoss
        expr: >-
          rate(rdma_qos_out_of_sequence_total[5m]) / ignoring (direction) group_right ()
            rate(rdma_qos_rdma_packets_total{direction="rx"}[5m]) > 1e-5
          and ignoring (direction) increase(rdma_qos_out_of_sequence_total[5m]) > 10
          or
          rate(rdma_qos_retransmissions_total[5m]) / ignoring (direction) group_right ()
            rate(rdma_qos_rdma_packets_total{direction="tx"}[5m]) > 1e-5
          and ignoring (direction) increase(rdma_qos_retransmissions_total[5m]) > 10
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }}: {{ $labels.rdma_device }} loses more than 1 packet in 100,000, {{ $labels.direction }}'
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
          summary: '{{ $labels.instance }}: the edited profile was rejected, and a restart would fail'
          description: rdma-qosd --check shows the mistake.
