{{- $name := include "rdma-qosd.name" . }}
{{- $files := include "rdma-qosd.files" . | fromJson }}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
{{- if not .Values.configMap.enabled }}
{{- range $file, $text := $files }}
{{- $_ := set $annotations (print "rdma-qos.d/" $file) $text }}
{{- end }}
{{- end }}
{{- $repository := required "set image.repository to where you pushed the image" .Values.image.repository }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: {{ $name }}
    app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ $name }}
  # No surge: a node has room for one daemon. Its NICs keep their settings meanwhile.
  updateStrategy:
    {{- toYaml .Values.updateStrategy | nindent 4 }}
  minReadySeconds: {{ .Values.minReadySeconds | int }}
  template:
    metadata:
      labels:
        {{- merge (dict "app.kubernetes.io/name" $name) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      nodeSelector:
        {{- .Values.nodeSelector | default (dict "rdma-qosd" "enabled") | toYaml | nindent 8 }}
      {{- range $key, $value := pick .Values "affinity" "imagePullSecrets" "priorityClassName" "tolerations" }}
      {{- if $value }}
      {{- dict $key $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      # With NET_ADMIN, for the node's interfaces, their events and DCB.
      hostNetwork: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: rdma-qosd
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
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
            {{- with .Values.readinessProbe }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            runAsUser: 0
            readOnlyRootFilesystem: true
            {{- if .Values.privileged }}
            privileged: true
            {{- else }}
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
              # DAC_OVERRIDE is for bnxt_re, whose writable debugfs files have mode 0400.
              add: [NET_ADMIN, DAC_OVERRIDE]
            seccompProfile: {type: RuntimeDefault}
            # The runtimes' default AppArmor profile and SELinux type forbid writing under /sys.
            appArmorProfile: {type: Unconfined}
            seLinuxOptions: {type: spc_t}
            {{- end }}
          volumeMounts:
            # Not with subPath, which never sees an update.
            - {name: profile, mountPath: /etc/rdma-qos.d, readOnly: true}
            - {name: state, mountPath: /run/rdma-qosd}
            - {name: last-good, mountPath: /var/lib/rdma-qosd}
            - {name: devices, mountPath: /sys/devices}
            - {name: configfs, mountPath: /sys/kernel/config, mountPropagation: HostToContainer}
            - {name: debugfs, mountPath: /sys/kernel/debug, mountPropagation: HostToContainer}
            {{- if .Values.metrics.enabled }}
            - {name: metrics, mountPath: {{ clean .Values.metrics.directory | quote }}}
            {{- end }}
            {{- if .Values.privileged }}
            - {name: dev, mountPath: /dev}
            {{- end }}
      volumes:
        {{- if .Values.configMap.enabled }}
        - name: profile
          configMap: {name: {{ include "rdma-qosd.configMapName" . }}}
        {{- else }}
        # Each pod keeps the profile of its own revision until the rolling update replaces it.
        - name: profile
          downwardAPI:
            items:
              {{- range $file, $_ := $files }}
              - path: {{ $file }}
                fieldRef: {fieldPath: "metadata.annotations['rdma-qos.d/{{ $file }}']"}
              {{- end }}
        {{- end }}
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
        {{- if .Values.metrics.enabled }}
        - name: metrics
          hostPath: {path: {{ clean .Values.metrics.directory | quote }}, type: DirectoryOrCreate}
        {{- end }}
        {{- if .Values.privileged }}
        # All of /dev, since a driver reload makes /dev/fwctl and its nodes anew.
        - name: dev
          hostPath: {path: /dev, type: Directory}
        {{- end }}
