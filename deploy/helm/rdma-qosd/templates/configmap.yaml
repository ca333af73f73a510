{{- if and .Values.configMap.enabled .Values.configMap.create }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "rdma-qosd.configMapName" . }}
  namespace: {{ .Release.Namespace }}
# Each key that ends in .yaml is a file of /etc/rdma-qos.d. See rdma-qos.yaml(5).
# An edit reaches all nodes at once. A daemon rejects a bad profile and keeps the last good one.
data:
  {{- include "rdma-qosd.files" . | fromJson | toYaml | nindent 2 }}
{{- end }}
