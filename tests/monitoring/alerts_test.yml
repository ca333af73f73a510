# For promtool test rules. Each case has series that must raise the alert, and near misses.
rule_files: [../../monitoring/alerts.yml]
evaluation_interval: 1m
tests:
  - name: drift
    interval: 1m
    input_series:
      - {series: 'rdma_qos_port_in_sync{instance="a",interface="wrong",group="gpu"}', values: 0x10}
      - {series: 'rdma_qos_port_in_sync{instance="a",interface="repaired",group="gpu"}', values: 1 1 1 1 0 0 1x4}
      - {series: 'rdma_qos_setting_in_sync{instance="a",interface="wrong",group="gpu",setting="pfc"}', values: 0x10}
      - {series: 'rdma_qos_setting_in_sync{instance="a",setting="tcp_ecn"}', values: 0x10}
      - {series: 'rdma_qos_vfs{instance="a",interface="parent",group="gpu"}', values: 8x10}
      - {series: 'rdma_qos_vfs_in_sync{instance="a",interface="parent",group="gpu"}', values: 7x10}
      - {series: 'rdma_qos_vfs{instance="a",interface="repaired",group="gpu"}', values: 8x10}
      - {series: 'rdma_qos_vfs_in_sync{instance="a",interface="repaired",group="gpu"}', values: 8x10}
      - {series: 'rdma_qos_group_complete{instance="a",group="storage"}', values: 0x10}
      - {series: 'rdma_qos_group_complete{instance="a",group="gpu"}', values: 1x10}
    alert_rule_test:
      - {alertname: RdmaQosDrift, eval_time: 4m}
      - alertname: RdmaQosDrift
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, interface: wrong, group: gpu}
            exp_annotations:
              summary: 'a: wrong is not as the profile says'
              description: &query rdma-qosd --query gives the reason and the remedy.
          - exp_labels: {severity: warning, instance: a, interface: parent, group: gpu}
            exp_annotations: {summary: 'a: parent is not as the profile says', description: *query}
          - exp_labels: {severity: warning, instance: a, setting: tcp_ecn}
            exp_annotations: {summary: 'a: tcp_ecn is not as the profile says', description: *query}
          - exp_labels: {severity: warning, instance: a, group: storage}
            exp_annotations: {summary: 'a: storage is not as the profile says', description: *query}

  - name: contested
    interval: 1m
    input_series:
      - {series: 'rdma_qos_contested_settings{instance="a",interface="eth1"}', values: 0 0 1 1 0x20}
      - {series: 'rdma_qos_contested_settings{instance="a",interface="eth2"}', values: 0x24}
    alert_rule_test:
      - {alertname: RdmaQosContested, eval_time: 1m}
      - alertname: RdmaQosContested
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, interface: eth1}
            exp_annotations:
              summary: 'a: something else keeps changing eth1'
              description: rdma-qosd --query names the suspects.
      - {alertname: RdmaQosContested, eval_time: 15m}

  - name: daemon silent
    interval: 1m
    input_series:
      - {series: 'rdma_qos_last_pass_timestamp_seconds{instance="alive"}', values: 0+60x10}
      - {series: 'rdma_qos_check_interval_seconds{instance="alive"}', values: 10x10}
      - {series: 'up{instance="alive"}', values: 1x10}
      - {series: 'rdma_qos_last_pass_timestamp_seconds{instance="hourly"}', values: 0x10}
      - {series: 'rdma_qos_check_interval_seconds{instance="hourly"}', values: 3600x10}
      - {series: 'rdma_qos_last_pass_timestamp_seconds{instance="dead"}', values: 0 60x9}
      - {series: 'rdma_qos_check_interval_seconds{instance="dead"}', values: 10x10}
      - {series: 'rdma_qos_last_pass_timestamp_seconds{instance="deleted"}', values: 0 60 120 stale}
      - {series: 'up{instance="deleted"}', values: 1x10}
      - {series: 'rdma_qos_last_pass_timestamp_seconds{instance="off"}', values: 0 60 120 stale}
      - {series: 'up{instance="off"}', values: 1 1 1 0x7}
    alert_rule_test:
      - {alertname: RdmaQosDaemonSilent, eval_time: 4m}
      - alertname: RdmaQosDaemonSilent
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: dead}
            exp_annotations:
              summary: 'dead: rdma-qosd has stopped reporting, so its other metrics are stale'
              description: &status See systemctl status rdma-qosd.
          - exp_labels: {severity: critical, instance: deleted}
            exp_annotations:
              summary: 'deleted: rdma-qosd has stopped reporting, so its other metrics are stale'
              description: *status

  - name: pause storm
    interval: 1m
    input_series:
      - {series: 'rdma_qos_priority_paused_seconds_total{instance="a",interface="stuck",priority="3",direction="tx"}', values: 0+50x10}
      - {series: 'rdma_qos_priority_paused_seconds_total{instance="a",interface="busy",priority="3",direction="rx"}', values: 0+6x10}
      - {series: 'rdma_qos_priority_pause_frames_total{instance="a",interface="busy",priority="3",direction="rx"}', values: 0+6000000x10}
      - {series: 'rdma_qos_priority_pause_frames_total{instance="a",interface="untimed",priority="3",direction="rx"}', values: 0+6000000x10}
      - {series: 'rdma_qos_priority_pause_frames_total{instance="a",interface="calm",priority="3",direction="rx"}', values: 0+60000x10}
    alert_rule_test:
      - alertname: RdmaQosPauseStorm
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, interface: stuck, priority: '3', direction: tx}
            exp_annotations:
              summary: 'a: pause storm on stuck, priority 3, tx'
              description: &storm With tx this host is not draining the port; with rx the fabric is holding it back.
          - exp_labels: {severity: critical, instance: a, interface: untimed, priority: '3', direction: rx}
            exp_annotations: {summary: 'a: pause storm on untimed, priority 3, rx', description: *storm}

  - name: loss
    interval: 1m
    input_series:
      - {series: 'rdma_qos_out_of_sequence_total{instance="a",rdma_device="above"}', values: 0+110x15}
      - {series: 'rdma_qos_rdma_packets_total{instance="a",rdma_device="above",direction="rx"}', values: 0+10000000x15}
      - {series: 'rdma_qos_out_of_sequence_total{instance="a",rdma_device="below"}', values: 0+90x15}
      - {series: 'rdma_qos_retransmissions_total{instance="a",rdma_device="below"}', values: 0+90x15}
      - {series: 'rdma_qos_rdma_packets_total{instance="a",rdma_device="below",direction="rx"}', values: 0+10000000x15}
      - {series: 'rdma_qos_rdma_packets_total{instance="a",rdma_device="below",direction="tx"}', values: 0+10000000x15}
      - {series: 'rdma_qos_out_of_sequence_total{instance="a",rdma_device="idle"}', values: 0+1x15}
      - {series: 'rdma_qos_rdma_packets_total{instance="a",rdma_device="idle",direction="rx"}', values: 0+100x15}
      - {series: 'rdma_qos_retransmissions_total{instance="a",rdma_device="sender"}', values: 0+110x15}
      - {series: 'rdma_qos_rdma_packets_total{instance="a",rdma_device="sender",direction="tx"}', values: 0+10000000x15}
    alert_rule_test:
      - alertname: RdmaQosLoss
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, rdma_device: above, direction: rx}
            exp_annotations:
              summary: 'a: above loses more than 1 packet in 100,000, rx'
              description: &doctor Run rdma-qosd --doctor --switch.
          - exp_labels: {severity: warning, instance: a, rdma_device: sender, direction: tx}
            exp_annotations: {summary: 'a: sender loses more than 1 packet in 100,000, tx', description: *doctor}

  - name: unreadable, and a rejected profile
    interval: 1m
    input_series:
      - {series: 'rdma_qos_port_status{instance="a",interface="eth1",status="unreadable"}', values: 1x15}
      - {series: 'rdma_qos_port_status{instance="a",interface="eth2",status="ok"}', values: 1x15}
      - {series: 'rdma_qos_profile_reload_success{instance="a"}', values: 0x15}
      - {series: 'rdma_qos_profile_reload_success{instance="b"}', values: 0 0 1x13}
    alert_rule_test:
      - alertname: RdmaQosUnreadable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, interface: eth1, status: unreadable}
            exp_annotations: {summary: 'a: the settings of eth1 cannot be read', description: *query}
      - alertname: RdmaQosProfileRejected
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: 'a: the edited profile was rejected, and a restart would fail'
              description: rdma-qosd --check shows the mistake.
