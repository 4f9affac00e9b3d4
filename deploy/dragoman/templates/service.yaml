apiVersion: v1
kind: Service
metadata:
  name: {{ include "dragoman.name" . }}
  labels:
    {{- include "dragoman.labels" (list . "web") | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "dragoman.labels" (list . "web") | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
