# Generated from the Helm chart by deploy/helm/generate-manifests. Edit the chart, or your own copy.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rdma-qosd
  namespace: rdma-qosd
  labels:
    app.kubernetes.io/name: rdma-qosd
    app.kubernetes.io/version: "0.3.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: rdma-qosd
  # No surge: a node has room for one daemon. Its NICs keep their settings meanwhile.
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
    type: RollingUpdate
  minReadySeconds: 30
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rdma-qosd
    spec:
      nodeSelector:
        rdma-qosd: enabled
      priorityClassName: system-node-critical
      tolerations:
      - operator: Exists
      # With NET_ADMIN, for the node's interfaces, their events and DCB.
      hostNetwork: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: rdma-qosd
          image: "rdma-qosd:0.3.0"
          imagePullPolicy: IfNotPresent
          command: [/usr/sbin/rdma-qosd, --fall-back]
          # Readiness follows the settings and not the link, so a pulled cable stops no update.
          # There is no liveness probe. A restart cures no fault of a NIC or of the fabric, and from
          # outside, slow firmware looks the same as a stuck daemon.
          readinessProbe:
            exec:
              # An observing pod is ready in spite of drift. Kubernetes replaces all pods that are not
              # ready at once, so the change to "enforce" would otherwise reach every node together.
              command:
                - /bin/sh
                - -c
                - '/usr/sbin/rdma-qosd --check 2>/dev/null | grep -q "^mode: observe" || exec /usr/sbin/rdma-qosd --query'
            failureThreshold: 2
            periodSeconds: 10
            timeoutSeconds: 50
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 32Mi
          securityContext:
            runAsUser: 0
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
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
            - {name: last-good, mountPath: /var/lib/rdma-qosd}
            - {name: devices, mountPath: /sys/devices}
            - {name: configfs, mountPath: /sys/kernel/config, mountPropagation: HostToContainer}
            - {name: debugfs, mountPath: /sys/kernel/debug, mountPropagation: HostToContainer}
      volumes:
        - name: profile
          configMap: {name: rdma-qos}
        # The locks keep out a second daemon, and the memory of failed writes outlives the pod.
        - name: state
          hostPath: {path: /run/rdma-qosd, type: DirectoryOrCreate}
        # The last good profile. It shows that what a reboot lost is to be repaired at once, even if a
        # job has started before this pod.
        - name: last-good
          hostPath: {path: /var/lib/rdma-qosd, type: DirectoryOrCreate}
        # The vendor driver's ecn/ and tc/ files.
        - name: devices
          hostPath: {path: /sys/devices, type: Directory}
        # rdma_cm's ToS, and the settings of bnxt_re and irdma.
        - name: configfs
          hostPath: {path: /sys/kernel/config, type: Directory}
        # The congestion settings of inbox mlx5 and bnxt_re.
        - name: debugfs
          hostPath: {path: /sys/kernel/debug, type: Directory}
