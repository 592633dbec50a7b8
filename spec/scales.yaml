# The values of `[1]` and `<1>` that shipped files were built with, the commonest first.
- {name: linear, bracket: "[", usual: [163840, 65536, 81920]}
- {name: angular, bracket: "<", usual: [182, "182.044", 65536/360]}
