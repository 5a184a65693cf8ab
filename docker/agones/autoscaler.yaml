# Keeps 500 seats free. Agones removes only servers that are not allocated.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: pileup
spec:
  fleetName: pileup
  policy:
    type: Counter
    counter:
      key: players
      bufferSize: 500
      minCapacity: 500
      maxCapacity: 125000
  sync:
    type: FixedInterval
    fixedInterval: {seconds: 10}
