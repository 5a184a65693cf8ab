# Finds a seat for one player: kubectl create -f allocation.yaml -o yaml
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  selectors:
    # A world that has players comes first. The margin is for those who are still on their way.
    - matchLabels: {agones.dev/fleet: pileup}
      gameServerState: Allocated
      counters:
        players: {minCount: 1, minAvailable: 10}
    - matchLabels: {agones.dev/fleet: pileup}
      gameServerState: Ready
  priorities:
    - {type: Counter, key: players, order: Ascending}
