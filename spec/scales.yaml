# cobkit infers only these values of `[1]` and `<1>`, the commonest first. Any other must be stated, because
# a binary that fits it looks the same as one whose source was edited. That is why 81920 is not here.
- {name: linear, bracket: "[", usual: [163840, 65536]}
- {name: angular, bracket: "<", usual: [182, "182.044", 65536/360]}
