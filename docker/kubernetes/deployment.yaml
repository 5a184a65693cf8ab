# One lasting server, with no Agones. Set the image to where you have pushed it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pileup
spec:
  replicas: 1  # One process is one world. For more worlds, see ../agones.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: pileup}
  template:
    metadata:
      labels: {app: pileup}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "7455"}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: pileup:1.0.0
          env:
            - {name: PILEUP_LOG_FORMAT, value: json}
            - {name: PILEUP_MAX_PLAYERS, value: "250"}
          ports:
            - {name: game, containerPort: 7454, protocol: UDP}
            - {name: page, containerPort: 7454, protocol: TCP}
            - {name: admin, containerPort: 7455}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {cpu: "1", memory: 256Mi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: pileup-data}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: pileup-data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: pileup
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local  # Keeps players' addresses, which bans and limits go by.
  selector: {app: pileup}
  ports:
    - {name: game, port: 7454, protocol: UDP}
    - {name: page, port: 7454, protocol: TCP}  # http://ADDRESS:7454/
