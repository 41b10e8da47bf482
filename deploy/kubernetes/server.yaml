apiVersion: apps/v1
kind: Deployment
metadata:
  name: boonbane
spec:
  replicas: 3
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: boonbane
  template:
    metadata:
      labels:
        app.kubernetes.io/name: boonbane
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      # Service links would add variables that begin with BOONBANE_, like the server's own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: boonbane
      containers:
        - name: boonbane
          image: boonbane # name your own build with: kustomize edit set image
          args: [serve]
          # To park idle games, create this Secret with BOONBANE_COLD_STORE (s3://bucket/prefix?region=name),
          # AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Then restart the pods, as docs/operating.md shows.
          envFrom:
            - secretRef: {name: boonbane-cold-store, optional: true}
            - secretRef: {name: boonbane-admin, optional: true} # for kubernetes/backup.yaml
          env:
            - name: BOONBANE_API_KEY
              valueFrom:
                secretKeyRef: {name: boonbane, key: api-keys}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: boonbane, key: redis-password}
            - name: BOONBANE_REDIS
              value: redis://:$(REDIS_PASSWORD)@boonbane-redis:6379
            - name: BOONBANE_METRICS_ADDR
              value: ":9464"
            - name: BOONBANE_LOG_FORMAT
              value: json
            - name: GOMEMLIMIT # below the container's limit, so that collection comes before a kill
              value: 800MiB
          ports:
            - {name: http, containerPort: 8080}
            - {name: grpc, containerPort: 9090}
            - {name: metrics, containerPort: 9464}
          # Liveness leaves Redis out, since no restart here would bring it back.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            preStop: # keep answering until the Service has stopped sending calls here
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: boonbane
spec:
  selector:
    app.kubernetes.io/name: boonbane
  ports:
    - {name: http, port: 8080, targetPort: http, appProtocol: http}
    - {name: grpc, port: 9090, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: boonbane
spec:
  maxUnavailable: 1
  # While Redis is down no replica is ready, which must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: boonbane
