# Three server processes, a Redis and a daily backup, for a namespace of their own.
# Replace example.org, the Ingress class, and the images with your builds of deploy/Dockerfile.
# See docs/hosting.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: milligan
data:
  MILLIGAN_PUBLIC_URL: https://example.org
  MILLIGAN_REDIS: redis://redis:6379
  MILLIGAN_LOG_FORMAT: json
  # Where the ingress controller's requests come from.
  MILLIGAN_TRUSTED_PROXIES: 10.0.0.0/8
  # Where Prometheus is. Nothing that comes through the ingress can read /metrics.
  MILLIGAN_METRICS_FROM: 10.0.0.0/8
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: milligan
spec:
  replicas: 3
  # A release with a new data format waits for every older process to stop, so a rolling update
  # would never end. Races get the seconds of the restart back.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: milligan}
  template:
    metadata:
      labels: {app: milligan, uses-redis: "true"}
    spec:
      # Or the Service below would set MILLIGAN_PORT to tcp://...
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: milligan}
      containers:
        - name: milligan
          image: registry.example.org/milligan:0.3.0
          envFrom:
            - configMapRef: {name: milligan}
            - secretRef: {name: milligan, optional: true}
          ports:
            - {name: http, containerPort: 8765}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            # Time for a large store to be migrated.
            failureThreshold: 900
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
          lifecycle:
            # Keep serving until the ingress controller has heard that this pod is going.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: milligan
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: milligan}
---
apiVersion: v1
kind: Service
metadata:
  name: milligan
spec:
  selector: {app: milligan}
  ports:
    - {name: http, port: 8765, targetPort: http}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: milligan
  annotations:
    # F5's NGINX controller carries WebSockets only for the Services named here.
    nginx.org/websocket-services: milligan
spec:
  # One of those that `kubectl get ingressclass` lists.
  ingressClassName: nginx
  tls:
    - hosts: [example.org]
      secretName: milligan-tls
  rules:
    - host: example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: milligan, port: {name: http}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  selector:
    matchLabels: {app: redis}
  template:
    metadata:
      labels: {app: redis}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: registry.example.org/milligan-redis:0.3.0
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            exec: {command: [sh, -c, "redis-cli ping | grep -q PONG"]}
            periodSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  clusterIP: None
  selector: {app: redis}
  ports:
    - {name: redis, port: 6379}
---
# Redis has no password, and it holds seeds that are still secret.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels: {app: redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {uses-redis: "true"}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 8Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
spec:
  schedule: 0 4 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels: {app: backup, uses-redis: "true"}
        spec:
          enableServiceLinks: false
          automountServiceAccountToken: false
          restartPolicy: OnFailure
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: backup
              image: registry.example.org/milligan:0.3.0
              args: [backup, /backups, --keep-days, "14"]
              envFrom:
                - configMapRef: {name: milligan}
                - secretRef: {name: milligan, optional: true}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: backups, mountPath: /backups}
          volumes:
            - name: backups
              persistentVolumeClaim: {claimName: backups}
