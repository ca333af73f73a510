{{- if .Values.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace }}
  labels:
    # The stricter levels forbid the host's network and hostPath volumes.
    pod-security.kubernetes.io/enforce: privileged
{{- end }}
