image:
  # Required: where you pushed the image that the Dockerfile builds.
  repository: ""
  # sha256:… Recovery after a release needs it. It wins over the tag.
  digest: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret with the keys secret-key, database-url and job-database-url. Set this or postgresql.enabled.
existingSecret: ""

# One PostgreSQL Pod with no backup, and a generated Secret, for a first try.
postgresql:
  enabled: false
  image: postgres:17-alpine
  storage: 2Gi
  storageClassName: ""

# The address that browsers and webhooks use. By default that of the Ingress.
publicUrl: ""

# Continue a session that failed on the previous image while this one rolled out.
releaseRecovery: true

web:
  replicas: 2
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  env: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

job:
  # Counted from the Job's creation, so a wait for capacity is part of it.
  deadlineSeconds: 21600
  # How long a finished Job stays, with its logs and its Secret.
  keepSeconds: 3600
  # The room for the clone, and as much again for the copy that validation commands run in.
  workspaceSize: 5Gi
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {cpu: "2", memory: 1Gi}
  env: []
  # The container that runs validation commands.
  validator:
    # For each command.
    timeoutSeconds: 300
    resources:
      requests: {cpu: 10m, memory: 64Mi}
      limits: {cpu: "2", memory: 2Gi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: false
  className: ""
  host: ""
  annotations: {}
  # A Secret with the certificate for the host.
  tlsSecret: ""
