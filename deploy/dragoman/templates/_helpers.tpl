{{/* Short enough that a Job's name, which adds a session's id, is a valid label. */}}
{{- define "dragoman.name" -}}
{{- if gt (len .Release.Name) 26 }}{{ fail "Choose a release name of at most 26 characters." }}{{ end -}}
{{ .Release.Name }}
{{- end }}

{{/* Takes the root context and a component's name. */}}
{{- define "dragoman.labels" -}}
app.kubernetes.io/name: dragoman
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "dragoman.image" -}}
{{ required "Set image.repository to where you pushed the image." .Values.image.repository }}
{{- if .Values.image.digest }}@{{ .Values.image.digest }}{{ else }}:{{ .Values.image.tag | default .Chart.AppVersion }}{{ end }}
{{- end }}

{{- define "dragoman.secret" -}}
{{- if eq (empty .Values.existingSecret) (not .Values.postgresql.enabled) -}}
{{ fail "Set either existingSecret, for your own PostgreSQL, or postgresql.enabled, for a first try." }}
{{- end -}}
{{ .Values.existingSecret | default (include "dragoman.name" .) }}
{{- end }}

{{/* Takes the root context, a variable's name and a key of the Secret. */}}
{{- define "dragoman.secretVariable" -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef: {name: {{ include "dragoman.secret" (first .) | quote }}, key: {{ index . 2 }}}
{{- end }}

{{- define "dragoman.recoversReleases" -}}
{{ if and .Values.releaseRecovery .Values.image.digest }}true{{ end }}
{{- end }}

{{- define "dragoman.publicUrl" -}}
{{- if .Values.publicUrl -}}
{{ .Values.publicUrl | trimSuffix "/" }}
{{- else if .Values.ingress.enabled -}}
http{{ if .Values.ingress.tlsSecret }}s{{ end }}://{{ .Values.ingress.host }}
{{- end -}}
{{- end }}

{{/* Takes a user's id. */}}
{{- define "dragoman.podSecurity" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "dragoman.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Takes the root context, and the values under web or job. */}}
{{- define "dragoman.placement" -}}
imagePullSecrets: {{ toJson (first .).Values.image.pullSecrets }}
nodeSelector: {{ toJson (last .).nodeSelector }}
tolerations: {{ toJson (last .).tolerations }}
affinity: {{ toJson (last .).affinity }}
{{- end }}
