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

{{/*
Not empty if the pod only observes for all its life. Kubernetes replaces all pods that are not ready
at once, whatever maxUnavailable says. If drift made observing pods unready, the change to "enforce"
would therefore bounce the links of every node together.
*/}}
{{- define "rdma-qosd.observes" -}}
{{- if not .Values.configMap.enabled }}
{{- range include "rdma-qosd.files" . | fromJson }}
{{- range $key, $value := fromYaml . }}
{{- if and (eq (lower $key) "mode") (eq (toString $value | trim | lower) "observe") }}true{{ end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
