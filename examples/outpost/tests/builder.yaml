version: 1
script: ../scripts/builder.bos

scenarios:
  - name: it works only with its crane up
    steps:
      - call: StartBuilding
        args: [<60>, 0]
        throughout: 0.9s
        expect:
          ports: {INBUILDSTANCE: 0}
      - within: 1s
        expect:
          ports: {INBUILDSTANCE: 1}
          pieces: {crane: {move: {y: [2]}, turn: {y: 60}}}
      - call: StopBuilding
        wait: 3s
        expect:
          ports: {INBUILDSTANCE: 0}
          pieces: {crane: {move: {y: 0}, turn: {y: 0}}}
          threads: 1
