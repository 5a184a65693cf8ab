# Keeps 10 servers ready. It counts servers and not free seats, since no allocation uses the spare
# seats of a full or retiring world. Agones removes only servers that are not allocated.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: pileup
spec:
  fleetName: pileup
  policy:
    type: Buffer
    buffer:
      bufferSize: 10
      minReplicas: 10
      maxReplicas: 1000  # An upgrade needs about twice the usual 400.
  sync:
    type: FixedInterval
    fixedInterval: {seconds: 10}
