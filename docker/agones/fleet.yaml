# Needs the Secret named pileup: see docs/fleets.md. Set the image to where you have pushed it.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: pileup
spec:
  replicas: 10
  scheduling: Packed
  # After a change to the template, Agones puts this on the old servers that have players.
  # Allocations then pass them by, and they shut down once they are empty.
  allocationOverflow:
    labels: {retiring: "true"}
  template:
    spec:
      ports:
        # One number on the node for both, since the page looks for the game at its own port.
        - {name: game, portPolicy: Dynamic, containerPort: 7454, protocol: TCPUDP}
      health: {initialDelaySeconds: 30, periodSeconds: 5, failureThreshold: 3}
      eviction: {safe: OnUpgrade}  # A node can be drained, but is not emptied just to save it.
      counters:
        players: {count: 0, capacity: 350}  # The same as PILEUP_MAX_PLAYERS.
        # Allocations raise it, and the server sets it back to 0 after each window of 10 s.
        arriving: {count: 0, capacity: 50}
      template:
        metadata:
          annotations: {prometheus.io/scrape: "true", prometheus.io/port: "7455"}
        spec:
          enableServiceLinks: false
          terminationGracePeriodSeconds: 615  # Over PILEUP_DRAIN_S.
          securityContext:
            fsGroup: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: server
              image: pileup:1.0.0
              env:
                - {name: PILEUP_MODE, value: race}
                - {name: PILEUP_MAX_PLAYERS, value: "350"}
                - {name: PILEUP_LOG_FORMAT, value: json}
                - {name: PILEUP_DRAIN_ON_STOP, value: "true"}
                - {name: PILEUP_KEY_FILE, value: /secrets/server.key}
                - {name: PILEUP_ADMIN_TOKEN_FILE, value: /secrets/admin.token}
                - {name: PILEUP_BANS_FILE, value: /bans/bans.toml}
                - name: PILEUP_WEBHOOK
                  valueFrom:
                    secretKeyRef: {name: pileup, key: webhook, optional: true}
              resources:
                requests: {cpu: 500m, memory: 256Mi}
                limits: {cpu: "1", memory: 256Mi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: data, mountPath: /data}
                - {name: secrets, mountPath: /secrets, readOnly: true}
                - {name: bans, mountPath: /bans, readOnly: true}
          volumes:
            - name: data
              emptyDir: {medium: Memory, sizeLimit: 32Mi}
            - name: secrets
              secret: {secretName: pileup, defaultMode: 288}  # 0440
            - name: bans
              configMap: {name: pileup-bans}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: pileup-bans
data:
  bans.toml: |
    format = 1
    # [[ban]]
    # target = "203.0.113.0/24"
    # reason = "flooding"
