"""The starter graph: model-written moments and causal links, in the TOML files of `moments/`."""
