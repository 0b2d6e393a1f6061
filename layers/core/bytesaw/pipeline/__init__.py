"""The steps of a run, as plain functions over a store. The store is the only state."""
