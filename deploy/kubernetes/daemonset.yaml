apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rdma-qosd
  namespace: rdma-qosd
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: rdma-qosd
  updateStrategy:
    rollingUpdate:
      # No surge: a node has room for one daemon. Its NICs keep their settings meanwhile.
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rdma-qosd
    spec:
      nodeSelector:
        rdma-qosd: enabled
      tolerations:
        - operator: Exists
      priorityClassName: system-node-critical
      hostNetwork: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: rdma-qosd
          image: rdma-qosd:0.1.0
          command: [/usr/sbin/rdma-qosd]
          # Each probe reads the firmware. There is no liveness probe, as a restart cures no drift.
          readinessProbe:
            exec:
              command: [/usr/sbin/rdma-qosd, --query]
            periodSeconds: 60
            timeoutSeconds: 50
            failureThreshold: 2
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              # DAC_OVERRIDE is for bnxt_re, whose writable debugfs files have mode 0400.
              add: [NET_ADMIN, DAC_OVERRIDE]
            seccompProfile: {type: RuntimeDefault}
            # The runtimes' default AppArmor profile and SELinux type forbid writing under /sys.
            appArmorProfile: {type: Unconfined}
            seLinuxOptions: {type: spc_t}
          volumeMounts:
            # Not with subPath, which never sees an update.
            - {name: profile, mountPath: /etc/rdma-qos.d, readOnly: true}
            - {name: state, mountPath: /run/rdma-qosd}
            - {name: devices, mountPath: /sys/devices}
            - {name: configfs, mountPath: /sys/kernel/config, mountPropagation: HostToContainer}
            - {name: debugfs, mountPath: /sys/kernel/debug, mountPropagation: HostToContainer}
      volumes:
        - name: profile
          configMap: {name: rdma-qos}
        # The locks keep out a second daemon, and the memory of failed writes outlives the pod.
        - name: state
          hostPath: {path: /run/rdma-qosd, type: DirectoryOrCreate}
        - name: devices
          hostPath: {path: /sys/devices, type: Directory}
        - name: configfs
          hostPath: {path: /sys/kernel/config, type: Directory}
        - name: debugfs
          hostPath: {path: /sys/kernel/debug, type: Directory}
