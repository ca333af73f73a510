{{- define "rdma-qosd.name" -}}
{{ .Values.fullnameOverride | default .Release.Name }}
{{- end }}

{{- define "rdma-qosd.configMapName" -}}
{{ .Values.configMap.name | default (include "rdma-qosd.name" .) }}
{{- end }}

{{/* The files of /etc/rdma-qos.d, as a JSON object of their texts. */}}
{{- define "rdma-qosd.files" -}}
{{- $files := dict "profile.yaml" (.Values.profile | default "") }}
{{- if .Values.metrics.enabled }}
{{- $path := printf "%s/rdma-qos.prom" (clean .Values.metrics.directory) }}
{{- $_ := set $files "metrics.yaml" (printf "metrics_file: %q\n" $path) }}
{{- end }}
{{- range $name, $text := .Values.dropIns }}
{{- if hasKey $files $name }}
{{- fail (printf "dropIns: the chart writes %s itself; choose another name" $name) }}
{{- end }}
{{- $_ := set $files $name $text }}
{{- end }}
{{- toJson $files }}
{{- end }}
