{{- $job := include "dragoman.job" . | fromYaml }}
{{- with $job.Error }}{{ fail . }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "dragoman.name" . }}
  labels:
    {{- include "dragoman.labels" (list . "web") | nindent 4 }}
spec:
  replicas: {{ .Values.web.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "dragoman.labels" (list . "web") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "dragoman.labels" (list . "web") | nindent 8 }}
      annotations: {{ toJson .Values.web.podAnnotations }}
    spec:
      serviceAccountName: {{ include "dragoman.name" . }}
      {{- include "dragoman.podSecurity" 10001 | nindent 6 }}
      {{- include "dragoman.placement" (list . .Values.web) | nindent 6 }}
      containers:
        - name: web
          image: {{ include "dragoman.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve, --host, 0.0.0.0, --port, "8000"]
          ports:
            - {name: http, containerPort: 8000}
          env:
            - {name: HOME, value: /tmp}
            - {name: DRAGOMAN_HOME, value: /tmp/dragoman}
            {{- include "dragoman.secretVariable" (list . "DRAGOMAN_SECRET_KEY" "secret-key") | nindent 12 }}
            {{- include "dragoman.secretVariable" (list . "DRAGOMAN_DATABASE_URL" "database-url") | nindent 12 }}
            {{- include "dragoman.secretVariable" (list . "DRAGOMAN_JOB_DATABASE_URL" "job-database-url") | nindent 12 }}
            {{- with include "dragoman.publicUrl" . }}
            - {name: DRAGOMAN_PUBLIC_URL, value: {{ quote . }}}
            {{- end }}
            - {name: DRAGOMAN_RUNNER, value: kubernetes}
            - {name: DRAGOMAN_IMAGE, value: {{ include "dragoman.image" . | quote }}}
            - name: DRAGOMAN_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: DRAGOMAN_POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            {{- if include "dragoman.recoversReleases" . }}
            - {name: DRAGOMAN_DEPLOYMENT, value: {{ include "dragoman.name" . | quote }}}
            {{- end }}
            # Part of the Pod, so that during a rollout each replica starts the Jobs of its own release.
            - name: DRAGOMAN_JOB_TEMPLATE
              {{- /* Kubernetes would expand a $(NAME) in job.env with this container's secrets. */}}
              value: {{ toJson $job | replace "$(" "$$(" | quote }}
            {{- with .Values.web.env }}{{ toYaml . | nindent 12 }}{{ end }}
          # A replica migrates the database before it listens.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Requests and webhooks still arrive for a moment after the Pod is told to go.
            preStop:
              exec:
                command: [sleep, "5"]
          resources: {{ toJson .Values.web.resources }}
          {{- include "dragoman.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
