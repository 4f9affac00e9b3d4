{{- if .Values.postgresql.enabled }}
{{- $name := include "dragoman.name" . }}
{{- $host := printf "%s-postgresql" $name }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
{{- $password := get $kept "password" | b64dec | default (randAlphaNum 32) }}
{{- $jobPassword := get $kept "job-password" | b64dec | default (randAlphaNum 32) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels:
    {{- include "dragoman.labels" (list . "postgresql") | nindent 4 }}
  annotations:
    # The database's volume outlives the release, and is of no use without these.
    helm.sh/resource-policy: keep
data:
  secret-key: {{ get $kept "secret-key" | default (randAlphaNum 64 | b64enc) }}
  password: {{ b64enc $password }}
  job-password: {{ b64enc $jobPassword }}
  database-url: {{ printf "postgresql://dragoman:%s@%s/dragoman" $password $host | b64enc }}
  job-database-url: {{ printf "postgresql://dragoman_job:%s@%s/dragoman" $jobPassword $host | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $host }}
  labels:
    {{- include "dragoman.labels" (list . "postgresql") | nindent 4 }}
data:
  job-role.sql: |
    \getenv password JOB_PASSWORD
    CREATE ROLE dragoman_job LOGIN PASSWORD :'password';
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $host }}
  labels:
    {{- include "dragoman.labels" (list . "postgresql") | nindent 4 }}
spec:
  selector:
    {{- include "dragoman.labels" (list . "postgresql") | nindent 4 }}
  ports:
    - {name: postgresql, port: 5432}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $host }}
  labels:
    {{- include "dragoman.labels" (list . "postgresql") | nindent 4 }}
spec:
  serviceName: {{ $host }}
  selector:
    matchLabels:
      {{- include "dragoman.labels" (list . "postgresql") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "dragoman.labels" (list . "postgresql") | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "dragoman.podSecurity" 70 | nindent 6 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      containers:
        - name: postgresql
          image: {{ quote .Values.postgresql.image }}
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/cluster}
            - {name: POSTGRES_USER, value: dragoman}
            {{- include "dragoman.secretVariable" (list . "POSTGRES_PASSWORD" "password") | nindent 12 }}
            {{- include "dragoman.secretVariable" (list . "JOB_PASSWORD" "job-password") | nindent 12 }}
          readinessProbe:
            exec:
              command: [pg_isready, --host, 127.0.0.1, --username, dragoman]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          {{- include "dragoman.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: setup, mountPath: /docker-entrypoint-initdb.d}
            - {name: run, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: setup, configMap: {name: {{ $host }}}}
        - {name: run, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.postgresql.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.postgresql.storage }}}
{{- end }}
