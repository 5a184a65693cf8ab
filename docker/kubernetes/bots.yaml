# A load test against deployment.yaml's Service. Each pod's log ends with its report.
apiVersion: batch/v1
kind: Job
metadata:
  name: pileup-bots
spec:
  parallelism: 4
  completions: 4
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      containers:
        - name: bots
          image: pileup:1.0.0
          command: [pileup-bots]
          # For over 16 in a pod, set PILEUP_MAX_PER_ADDRESS=0 on the server.
          args: [--connect, "pileup:7454", --count, "16", --duration, "120", --json]
          resources:
            requests: {cpu: 250m, memory: 128Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
