"""The compiler turns BOS into a binary in two stages: `translation.translate`, then `linker.link`."""
