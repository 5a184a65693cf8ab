apiVersion: 1
providers:
  - name: pileup
    type: file
    options: {path: /dashboards}
