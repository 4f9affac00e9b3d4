{{/*
The Job of a session. A web replica fills in ${SESSION} and ${IMAGE}, creates the Job, and then
creates a Secret of the same name that the Job owns. Nothing owns the Job, so it outlives a rollout.
*/}}
{{- define "dragoman.job" -}}
{{- $name := printf "%s-${SESSION}" (include "dragoman.name" .) -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  labels:
    {{- include "dragoman.labels" (list . "session") | nindent 4 }}
spec:
  activeDeadlineSeconds: {{ int .Values.job.deadlineSeconds }}
  ttlSecondsAfterFinished: {{ int .Values.job.keepSeconds }}
  # Dragoman retries, in a continuation.
  backoffLimit: 0
  # These rules put the cause into the Job's own status, which outlasts its Pod.
  podFailurePolicy:
    rules:
      - action: FailJob
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      - action: FailJob
        onExitCodes: {containerName: worker, operator: NotIn, values: [0]}
  template:
    metadata:
      labels:
        {{- include "dragoman.labels" (list . "session") | nindent 8 }}
      annotations: {{ toJson .Values.job.podAnnotations }}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # Time to push the finished files.
      terminationGracePeriodSeconds: 60
      {{- include "dragoman.podSecurity" 10001 | nindent 6 }}
      {{- include "dragoman.placement" (list . .Values.job) | nindent 6 }}
      initContainers:
        # A repository's own code runs here. It sees no Secret, and cannot change the clone that the worker runs git in.
        - name: validator
          restartPolicy: Always
          image: ${IMAGE}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [validator, /run/validator/socket]
          env:
            - {name: TMPDIR, value: /tmp}
            {{- with .Values.job.validator.timeoutSeconds }}
            - {name: DRAGOMAN_VALIDATION_TIMEOUT, value: "{{ int . }}"}
            {{- end }}
          resources: {{ toJson .Values.job.validator.resources }}
          {{- include "dragoman.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: clone, mountPath: /workspace, readOnly: true}
            - {name: socket, mountPath: /run/validator}
            - {name: validator-tmp, mountPath: /tmp}
      containers:
        - name: worker
          image: ${IMAGE}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - worker
            - --assignment
            - /run/session/assignment
            - --folder
            - /workspace/clone
            - --validator
            - /run/validator/socket
          env:
            - {name: HOME, value: /tmp}
            - {name: DRAGOMAN_HOME, value: /tmp/dragoman}
            {{- include "dragoman.secretVariable" (list . "DRAGOMAN_DATABASE_URL" "job-database-url") | nindent 12 }}
            {{- with .Values.job.env }}{{ toYaml . | nindent 12 }}{{ end }}
          resources: {{ toJson .Values.job.resources }}
          {{- include "dragoman.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: clone, mountPath: /workspace}
            - {name: socket, mountPath: /run/validator, readOnly: true}
            - {name: session, mountPath: /run/session, readOnly: true}
            - {name: worker-tmp, mountPath: /tmp}
      volumes:
        - {name: clone, emptyDir: {sizeLimit: {{ .Values.job.workspaceSize }}}}
        - {name: validator-tmp, emptyDir: {sizeLimit: {{ .Values.job.workspaceSize }}}}
        - {name: worker-tmp, emptyDir: {sizeLimit: 1Gi}}
        - {name: socket, emptyDir: {sizeLimit: 1Mi}}
        - {name: session, secret: {secretName: "{{ $name }}"}}
{{- end }}
