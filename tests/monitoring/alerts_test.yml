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

  - name: a hold is not drift, and hides none
    interval: 1m
    input_series:
      - {series: 'rdma_qos_port_in_sync{instance="a",interface="held",group="gpu"}', values: 0x60}
      - {series: 'rdma_qos_port_held{instance="a",interface="held",group="gpu"}', values: 1x60}
      - {series: 'rdma_qos_vfs{instance="a",interface="held",group="gpu"}', values: 8x60}
      - {series: 'rdma_qos_vfs_in_sync{instance="a",interface="held",group="gpu"}', values: 2x60}
      - {series: 'rdma_qos_vfs_held{instance="a",interface="held",group="gpu"}', values: 6x60}
      - {series: 'rdma_qos_port_in_sync{instance="a",interface="landed",group="gpu"}', values: 0x30 1x29}
      - {series: 'rdma_qos_port_held{instance="a",interface="landed",group="gpu"}', values: 1x30 0x29}
      - {series: 'rdma_qos_port_in_sync{instance="a",interface="wrong",group="gpu"}', values: 0x60}
      - {series: 'rdma_qos_port_held{instance="a",interface="wrong",group="gpu"}', values: 0x60}
      - {series: 'rdma_qos_vfs{instance="a",interface="mixed",group="gpu"}', values: 8x60}
      - {series: 'rdma_qos_vfs_in_sync{instance="a",interface="mixed",group="gpu"}', values: 2x60}
      - {series: 'rdma_qos_vfs_held{instance="a",interface="mixed",group="gpu"}', values: 5x60}
    alert_rule_test:
      - alertname: RdmaQosDrift
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, interface: wrong, group: gpu}
            exp_annotations:
              summary: 'a: wrong is not as the profile says'
              description: *query
          - exp_labels: {severity: warning, instance: a, interface: mixed, group: gpu}
            exp_annotations:
              summary: 'a: mixed is not as the profile says'
              description: *query
      - {alertname: RdmaQosChangeHeld, eval_time: 59m}
      - alertname: RdmaQosChangeHeld
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: info, instance: a, interface: held, group: gpu}
            exp_annotations:
              summary: 'a: a change waits until held is free'
              description: &held rdma-qosd --health names the holder. On a drained host, run rdma-qosd --once --now.
          - exp_labels: {severity: info, instance: a, interface: mixed, group: gpu}
            exp_annotations:
              summary: 'a: a change waits until mixed is free'
              description: *held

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

  - name: a fight over a harmless setting
    interval: 1m
    input_series:
      - {series: 'rdma_qos_repairs_total{instance="a",interface="eth1"}', values: 0+3x12}
      - {series: 'rdma_qos_repairs_total{instance="a",interface="eth2"}', values: 0+1x12}
    alert_rule_test:
      - alertname: RdmaQosContested
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, interface: eth1}
            exp_annotations:
              summary: 'a: something else keeps changing eth1'
              description: rdma-qosd --query names the suspects.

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

  - name: a storm that lasts one window, its victim, and a slow host
    interval: 1m
    input_series:
      - {series: 'rdma_qos_health_check{instance="a",interface="brief",check="pause_storm"}', values: 0 0 3 0x10}
      - {series: 'rdma_qos_health_check{instance="a",interface="stalled",check="pause_tx"}', values: 0 3x12}
      - {series: 'rdma_qos_health_check{instance="a",interface="victim",check="pause_rx"}', values: 0 1x12}
      - {series: 'rdma_qos_health_check{instance="a",interface="slow",check="pause_tx"}', values: 0 0 0 1 0x9}
    alert_rule_test:
      - {alertname: RdmaQosPauseStorm, eval_time: 0m}
      - {alertname: RdmaQosUnfit, eval_time: 4m}
      - alertname: RdmaQosPauseStorm
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, interface: brief, check: pause_storm}
            exp_annotations:
              summary: 'a: pause storm from brief'
              description: &storm This host is not draining the port, and holds up the fabric.
          - exp_labels: {severity: critical, instance: a, interface: stalled, check: pause_tx}
            exp_annotations:
              summary: 'a: pause storm from stalled'
              description: *storm
      - alertname: RdmaQosPaused
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, interface: victim, check: pause_rx}
            exp_annotations:
              summary: 'a: victim is paused for long, pause_rx'
              description: With pause_tx this host is slow to drain the port; with pause_rx the fabric holds it back.

  - name: discards, loss and a pulled cable
    interval: 1m
    input_series:
      - {series: 'rdma_qos_health_check{instance="a",interface="short",check="discards"}', values: 0 0 1 0x10}
      - {series: 'rdma_qos_health_check{instance="a",interface="clean",check="discards"}', values: 0x12}
      - {series: 'rdma_qos_health_check{instance="a",interface="lossy",check="loss"}', values: 1x12}
      - {series: 'rdma_qos_health_check{instance="a",interface="blip",check="loss"}', values: 0 0 0 0 1 1 0x6}
      - {series: 'rdma_qos_health_check{instance="a",interface="pulled",check="link"}', values: 3x12}
      - {series: 'rdma_qos_health_check{instance="a",interface="unread",check="settings"}', values: 2x12}
    alert_rule_test:
      - {alertname: RdmaQosDiscards, eval_time: 10m}
      - alertname: RdmaQosDiscards
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, interface: short, check: discards}
            exp_annotations:
              summary: 'a: short discards on a lossless priority'
              description: &doctor Run rdma-qosd --doctor --switch.
      - alertname: RdmaQosLoss
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, interface: lossy, check: loss}
            exp_annotations:
              summary: 'a: lossy loses more RDMA packets than its group allows'
              description: *doctor
      - alertname: RdmaQosUnfit
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, interface: pulled, check: link}
            exp_annotations:
              summary: 'a: pulled fails the link check'
              description: rdma-qosd --health --verbose gives the reason.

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
              summary: 'a: the edited profile was rejected'
              description: rdma-qosd --check shows the mistake.
