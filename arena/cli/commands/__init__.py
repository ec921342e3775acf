"""The commands, one in each module. They import lazily, so that `--help` stays fast."""
