{{- $name := include "dragoman.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels:
    {{- include "dragoman.labels" (list . "web") | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  labels:
    {{- include "dragoman.labels" (list . "web") | nindent 4 }}
rules:
  # To start, follow and cancel a session.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, get, delete]
  # To hand a Job its session's credentials. Kubernetes deletes them with the Job.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  {{- if include "dragoman.recoversReleases" . }}
  # To see whether a release has rolled out.
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [{{ $name }}]
    verbs: [get]
  {{- end }}
  # To say why a session's Pod has not started and, with a tag, to learn which digest a replica runs.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list{{ if not .Values.image.digest }}, get{{ end }}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "dragoman.labels" (list . "web") | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
