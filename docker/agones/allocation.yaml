# Finds a seat for one player: kubectl create -f allocation.yaml -o yaml
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  # The first selector that matches wins. `players` lags behind, so it keeps room for two windows
  # of `arriving`: see fleet.yaml.
  selectors:
    # A world that has players.
    - matchLabels: {agones.dev/fleet: pileup}
      matchExpressions: [{key: retiring, operator: DoesNotExist}]
      gameServerState: Allocated
      counters:
        players: {minCount: 1, minAvailable: 100}
        arriving: {minAvailable: 1}
    # One whose first player is on the way.
    - matchLabels: {agones.dev/fleet: pileup}
      matchExpressions: [{key: retiring, operator: DoesNotExist}]
      gameServerState: Allocated
      counters:
        players: {minAvailable: 100}
        arriving: {minCount: 1, minAvailable: 1}
    # A new one.
    - matchLabels: {agones.dev/fleet: pileup}
      gameServerState: Ready
    # In an upgrade, one of the old version, but only while no new one is ready.
    - matchLabels: {agones.dev/fleet: pileup}
      gameServerState: Allocated
      counters:
        players: {minCount: 1, minAvailable: 100}
        arriving: {minAvailable: 1}
  priorities:
    - {type: Counter, key: players, order: Ascending}  # The fullest first.
  counters:
    arriving: {action: Increment, amount: 1}
